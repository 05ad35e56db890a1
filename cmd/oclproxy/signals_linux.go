package main

// #include <signal.h>
// #include "signals_linux.h"
import "C"

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// caughtSignals queues the signals that are meant for the program, even before it has started.
type caughtSignals struct{ pipe *os.File }

// catchSignals also ignores again the signals that were ignored at the start, so that the program inherits that.
func catchSignals() (caughtSignals, error) {
	for number := range syscall.Signal(C.NSIG) {
		// With SIGCHLD ignored, the kernel would discard the program's status.
		if C.was_ignored(C.int(number)) && number != syscall.SIGCHLD {
			signal.Ignore(number)
		}
	}
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC|syscall.O_NONBLOCK); err != nil {
		return caughtSignals{}, fmt.Errorf("making a pipe for signals: %w", err)
	}
	C.catch_signals(C.int(ends[1]))
	return caughtSignals{os.NewFile(uintptr(ends[0]), "signals")}, nil
}

func (s caughtSignals) passOn(program *os.Process) {
	var caught C.caught_signal
	for binary.Read(s.pipe, binary.NativeEndian, &caught) == nil {
		// What the program sends to its group or its parent must not come back to it.
		if int(caught.Sender) != program.Pid {
			_ = program.Signal(syscall.Signal(caught.Signal)) // fails only once the program has ended
		}
	}
}

// endLike ends this process with the program's status or signal.
func endLike(ending syscall.WaitStatus) {
	if !ending.Signaled() {
		os.Exit(ending.ExitStatus())
	}
	C.die_of(C.int(ending.Signal()))
	// The first process of a container cannot kill itself, so it reports the signal as a shell does.
	os.Exit(128 + int(ending.Signal()))
}
