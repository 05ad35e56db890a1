package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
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
func runProgram(args, env []string, signals caughtSignals) (syscall.WaitStatus, error) {
	program := exec.Command(args[0], args[1:]...)
	if errors.Is(program.Err, exec.ErrDot) {
		program.Err = nil // a shell honours relative entries in PATH
	}
	program.Env, program.Stdin, program.Stdout, program.Stderr = env, os.Stdin, os.Stdout, os.Stderr

	// SIGKILL cannot be caught, so the kernel passes it on. It does so when the starting thread ends.
	program.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	if err := program.Start(); err != nil {
		return 0, startError{args[0], err}
	}
	go signals.passOn(program.Process)
	if err := program.Wait(); program.ProcessState == nil {
		return 0, err
	}
	return program.ProcessState.Sys().(syscall.WaitStatus), nil
}
