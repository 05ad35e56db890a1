package main

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// thread is the core's side of one of the host's threads. It goes with its Caller to the next thread that joins.
type thread struct {
	caller *registry.Caller
	frames []*frame // the first depth are calls in flight, innermost last
	depth  int
	exits  bool
	sampler
	_ [64]byte // keeps two threads' states off one cache line
}

var threads struct {
	mu    sync.Mutex                // guards changes
	byID  atomic.Pointer[[]*thread] // indexed by Caller.ID
	count int
}

func threadOf(c *registry.Caller) *thread { return (*threads.byID.Load())[c.ID()] }

// A thread that returns to C keeps its processor until Go's monitor takes it back, which can be 10 ms later. With one
// each, no thread waits for that.
const (
	spareProcessors = 2
	mostProcessors  = 256
)

func join() (caller *registry.Caller) {
	defer proxy.Log.Recover(func() { caller = nil })
	growStack()
	debug.SetPanicOnFault(true) // the program may give a bad pointer
	caller = proxy.Registry.Join()
	threads.mu.Lock()
	defer threads.mu.Unlock()
	var known []*thread
	if old := threads.byID.Load(); old != nil {
		known = *old
	}
	if caller.ID() < len(known) && known[caller.ID()] != nil {
		known[caller.ID()].abandonCalls()
		return caller
	}
	known = append(slices.Clone(known), make([]*thread, max(0, caller.ID()+1-len(known)))...)
	known[caller.ID()] = &thread{caller: caller, sampler: sampler{untilSample: report.NextSample()}}
	if !proxy.Settings.Strict && !proxy.Settings.Inspect {
		known[caller.ID()].untilTrace = math.MaxInt
	}
	threads.byID.Store(&known)
	if threads.count++; runtime.GOMAXPROCS(0) < min(threads.count+spareProcessors, mostProcessors) {
		runtime.GOMAXPROCS(min(2*threads.count+spareProcessors, mostProcessors))
	}
	return caller
}

// abandonCalls clears up after a thread that ended inside a call.
func (t *thread) abandonCalls() {
	for _, f := range t.frames[:t.depth] {
		for _, o := range f.held {
			t.caller.Drop(o)
		}
	}
	t.frames, t.depth = t.frames[t.depth:], 0
}

// A signal handler without SA_ONSTACK runs on whatever stack it interrupts, so each goroutine that serves a host's
// thread gets a large one. The edge has Go never shrink stacks. Pages that nothing touches cost no memory.
const handlerStack = 1<<20 - 32<<10

var never atomic.Bool

//go:noinline
func growStack() {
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

// step takes a call as far as it can go before the edge must act.
func (t *thread) step(c *api.Call) {
	c.Next = api.NextReturn
	depth := t.depth
	if c.Stage == api.StageResume {
		depth--
	}
	returned := false
	defer func() {
		if !returned {
			proxy.Log.Panicked(recover())
			t.frames, t.depth = t.frames[:depth], depth
			c.Next, c.Result = api.NextReturn, failure(c, opencl.OutOfHostMemory)
		}
	}()
	switch c.Stage {
	case api.StageAfter:
		t.after(c)
	case api.StageBefore:
		t.push(c).begin()
	case api.StageResume:
		f := t.frames[depth]
		f.then(f)
	case api.StageCallback:
		t.push(c).callBack()
	case api.StageSweep:
		t.push(c).sweep()
	default:
		c.Result = 0
		t.processEvent(c)
	}
	if c.Next == api.NextReturn && t.hasChores() {
		t.doChores(c)
	}
	returned = true
}

func (t *thread) processEvent(c *api.Call) {
	switch c.Stage {
	case api.StageVendors:
		loadVendors(c)
	case api.StageUnload:
		loaderClosing(c.Args[0])
	case api.StageExitHeard:
		t.exits = true
		exitHeard()
	case api.StageExit:
		status := int(int32(c.Args[0]))
		if wanted := exit(t.caller, status); wanted != status {
			c.Result = uintptr(wanted)
		}
	case api.StageExited:
		exited()
	}
}
