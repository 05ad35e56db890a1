//go:build ignore

// This host has a Go runtime of its own beside the core's. It needs OpenCL's headers, so only its test builds it.
package main

// #cgo CFLAGS: -I${SRCDIR}/.. -I${SRCDIR}/../../../include -D_GNU_SOURCE
// #cgo LDFLAGS: -lOpenCL
// #include "guest_work.h"
import "C"

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

var nowhere *int

func recoverFromNilPointer() {
	defer func() { _ = recover().(runtime.Error) }()
	*nowhere = 1
}

// spin makes no calls, so a collection can stop it only with a signal, which the core's runtime must not take.
func spin() {
	for {
	}
}

func main() {
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	C.guest_work(1)
	go spin()

	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 3 {
				C.guest_work(10)
				recoverFromNilPointer()
				runtime.GC()
			}
		})
	}
	workers.Wait()

	if err := syscall.Kill(os.Getpid(), syscall.SIGTERM); err != nil {
		panic(err)
	}
	<-terminated
	C.leave() // os.Exit would run no exit handler
}
