package main

import (
	"runtime/debug"
	"sync/atomic"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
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

var threadCount atomic.Int64

func threadOf(c *registry.Caller) *thread {
	t, _ := c.Local.(*thread)
	return t
}

func join() (caller *registry.Caller) {
	defer proxy.Log.Recover(func() { caller = nil })
	prepareGoroutine()
	caller = proxy.Registry.Join()
	if t := threadOf(caller); t != nil {
		t.abandonCalls()
		return caller
	}
	caller.Local = &thread{caller: caller, sampler: newSampler()}
	makeRoomForThreads(int(threadCount.Add(1)))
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

// step takes a call as far as it can go before the edge must act.
func (t *thread) step(c *api.Call) {
	debug.SetPanicOnFault(true) // the program may give a bad pointer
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
	case api.StageLayer:
		if becomeLayer(foreign.Slice[uintptr](c.Args[1], int(c.Args[0])), c.Site) {
			c.Result = edge.Dispatch
		}
	case api.StageUnload:
		loaderClosing(c.Args[0])
	default:
		t.exitEvent(c)
	}
}
