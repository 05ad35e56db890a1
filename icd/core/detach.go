package main

import (
	"sync"
	"sync/atomic"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// closure keeps calls waiting during a teardown.
type closure struct {
	context registry.Handle // zero for all
	over    chan struct{}
}

var gate struct {
	// turn lets one teardown run at a time. Each ends by its deadline.
	turn    sync.Mutex
	closure atomic.Pointer[closure]
	waiting atomic.Int64
}

// exitState stays as it is on Windows.
var exitState struct{ begun, tornDown atomic.Bool }

// closeGate sends every call to the core, where those for a context, or all if it is zero, wait.
func closeGate(context registry.Handle) (reopen func()) {
	c := &closure{context, make(chan struct{})}
	gate.closure.Store(c)
	edge.Gate.CompareAndSwap(api.GateOpen, api.GateClosing)
	return func() {
		edge.Gate.CompareAndSwap(api.GateClosing, api.GateOpen)
		gate.closure.Store(nil)
		close(c.over)
	}
}

// closure gives what the call must wait for, or nil. A call from a callback never waits: teardown is waiting for it.
func (f *frame) closure() *closure {
	c := gate.closure.Load()
	if c == nil || f.caller.Depth() > 1 || f.thread.exits {
		return nil
	}
	if c.context == 0 {
		return c
	}
	if context := f.first.Context(); context != nil && proxy.Registry.Handle(context) == c.context {
		return c
	}
	return nil
}

func (c *closure) wait() {
	gate.waiting.Add(1)
	defer gate.waiting.Add(-1)
	<-c.over
}

// sweep follows a call whose thread was asked to come by. During exit that is every call, so that none returns to the
// program with an error that teardown caused.
func (f *frame) sweep() {
	f.caller.Sweep()
	if exitState.begun.Load() {
		if closure := f.closure(); closure != nil {
			proxy.ReleaseRemains(f.caller)
			closure.wait()
		}
		proxy.Registry.RequestSweeps()
	}
	f.conclude(0)
}

// tearsDown reports whether the proxy acts on exit and unload.
func tearsDown() bool { return !proxy.Settings.Observe && !proxy.Settings.Disable }

// tearDown logs what it could not do. The caller has the gate's turn.
func tearDown(t *teardown.Teardown, nodes []registry.Node) teardown.Outcome {
	t.Settle = settleCallbacks
	outcome := t.RunFrom(nodes)
	if !exitState.begun.Load() {
		proxy.Registry.Purge()
	}
	proxy.LogFailures(outcome)
	return outcome
}

// detach is both clDetachOCLPROXY and clDetachContextOCLPROXY.
func (f *frame) detach() uintptr {
	if f.caller.Depth() > 1 || proxy.Log.Broken() {
		return failure(f.Call, opencl.InvalidOperation)
	}
	var only registry.Handle
	t := proxy.Teardown(teardown.Detach)
	if f.fn.ID == opencl.DetachContextOCLPROXY {
		if only = registry.Handle(f.Args[0]); only == 0 {
			return failure(f.Call, opencl.InvalidContext)
		}
		t.Roots = []registry.Handle{only}
	}
	f.letGo()
	gate.turn.Lock()
	defer gate.turn.Unlock()
	if gate.closure.Load() != nil { // exit has closed it for good
		return 0
	}
	defer closeGate(only)()
	if len(tearDown(t, t.Nodes()).Failures) > 0 {
		return failure(f.Call, opencl.OutOfResources)
	}
	return 0
}

func (f *frame) printPlan() uintptr {
	text := proxy.Teardown(teardown.Detach).Plan().String() + "\x00"
	return uintptr(giveAnswer([]byte(text), f.Args[0], f.Args[1], f.Args[2]))
}

const longestLabel = 1024

func (f *frame) setLabel() uintptr {
	o, err := f.hold(f.Args[0], registry.AnyKind)
	label := foreign.String(f.Args[1])
	if err != nil || len(label) > longestLabel {
		return failure(f.Call, opencl.InvalidValue)
	}
	o.SetLabel(label)
	return 0
}
