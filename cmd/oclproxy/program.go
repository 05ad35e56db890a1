package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"oclproxy.example/oclproxy/report"
)

// A startError says why a program did not start.
type startError struct {
	program string
	cause   error
}

func (e startError) Error() string {
	return fmt.Sprintf("cannot run %q: %v", e.program, report.RootCause(e.cause))
}

func (e startError) status() int {
	if errors.Is(e.cause, exec.ErrNotFound) || errors.Is(e.cause, fs.ErrNotExist) {
		return statusNotFound
	}
	return statusCannotRun
}

// runProgram runs a program to its end. It inherits every descriptor that this process inherited.
func runProgram(args, env []string, signals caughtSignals) (ending syscall.WaitStatus, _ error) {
	program := exec.Command(args[0], args[1:]...)
	if errors.Is(program.Err, exec.ErrDot) {
		program.Err = nil // a shell honours relative entries in PATH
	}
	program.Env, program.Stdin, program.Stdout, program.Stderr = env, os.Stdin, os.Stdout, os.Stderr

	if err := startTethered(program); err != nil {
		return ending, startError{args[0], err}
	}
	go signals.passOn(program.Process)
	if err := program.Wait(); program.ProcessState == nil {
		return ending, err
	}
	return program.ProcessState.Sys().(syscall.WaitStatus), nil
}
