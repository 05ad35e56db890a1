package main

import (
	"runtime"
	"sync"

	"oclproxy.example/oclproxy/teardown"
)

const (
	processors = 8
	// spareThreads are for goroutines that are in a driver: those of a teardown, and a few more.
	spareThreads = teardown.MostWorkers + 8
)

// prepareRuntime starts all the threads that Go is likely to want. One that it started while the program was in DllMain
// could not run, and the next collection would wait for it, with the program's call waiting for that.
func prepareRuntime() {
	runtime.GOMAXPROCS(processors)
	var started, parked sync.WaitGroup
	started.Add(processors + spareThreads)
	for range processors + spareThreads {
		parked.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		})
	}
	parked.Wait()
}

// On Windows no handler lands on a goroutine's stack, and a thread gives its processor back as it returns to C.
func prepareGoroutine()      {}
func makeRoomForThreads(int) {}
