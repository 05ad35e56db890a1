package main

import (
	"runtime"
	"sync/atomic"
)

// The edge has started Go with the settings that it needs.
func prepareRuntime() { prepareGoroutine() }

// A thread that returns to C keeps its processor until Go's monitor takes it back, which can be 10 ms later. With one
// each, no thread waits for that.
const (
	spareProcessors = 2
	mostProcessors  = 256
)

func makeRoomForThreads(count int) {
	if runtime.GOMAXPROCS(0) < min(count+spareProcessors, mostProcessors) {
		runtime.GOMAXPROCS(min(2*count+spareProcessors, mostProcessors))
	}
}

// A signal handler without SA_ONSTACK runs on whatever stack it interrupts, so each goroutine that serves a host's
// thread gets a large one. The edge has Go never shrink stacks. Pages that nothing touches cost no memory.
const handlerStack = 1<<20 - 32<<10

var never atomic.Bool

//go:noinline
func prepareGoroutine() {
	if never.Load() {
		var room [handlerStack / 16]byte
		touch(&room, room, room, room, room, room, room, room, room, room, room, room, room, room, room, room)
	}
}

// The compiler moves a large variable to the heap, but not arguments.
//
//go:noinline
func touch(_ *[handlerStack / 16]byte, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _ [handlerStack / 16]byte) {
}
