package main

import (
	"os/exec"
	"runtime"
	"syscall"
)

const howRunEnds = "The program gets the signals sent to oclproxy, and oclproxy ends as the program did."

// supervise has nothing to add on Linux, where the proxy reports from inside the program.
var supervise = runProgram

// startTethered starts a program that ends if this process is killed.
func startTethered(program *exec.Cmd) error {
	// SIGKILL cannot be caught, so the kernel passes it on. It does so when the starting thread ends, so that one is kept.
	program.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread()
	return program.Start()
}
