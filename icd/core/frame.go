package main

import (
	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// frame is one call that the core is seeing through. The edge makes the calls to the driver and to the program, so
// that no Go code lies under theirs on the stack; a frame says what to do when the edge comes back.
type frame struct {
	*api.Call
	thread *thread
	caller *registry.Caller
	fn     *api.Function
	then   func(*frame)
	// stack is zero until the call has been traced.
	stack      registry.Stack
	afterTrace func(*frame)

	// first is the object that decides the runtime. It is one of held.
	first   *registry.Object
	runtime registry.Runtime
	held    []*registry.Object
	marked  bool
	// afterCall runs, in order, when the driver returns.
	afterCall []func()
	// lent is memory that the driver was given.
	lent      [][]uintptr
	spare     [16]uintptr // is lent first
	spareUsed int
	reclaimed []reclaimedPlace
	standIns  []registry.Remains
	// remedy is what to try next if the driver runs out.
	remedy wiring.Remedy

	outcome uintptr
	remains []registry.Remains
	given   int // how many of remains have gone to the driver
	// releasing means that the status of the first release is the outcome.
	releasing bool
}

func (t *thread) push(c *api.Call) *frame {
	if t.depth == len(t.frames) {
		t.frames = append(t.frames, &frame{thread: t, caller: t.caller})
	}
	f := t.frames[t.depth]
	t.depth++
	f.Call, f.fn, f.remedy, f.stack = c, &api.Functions[c.Function], wiring.ReclaimEvents, 0
	return f
}

func (f *frame) pop() { f.thread.depth-- }

func (f *frame) platform() *loader.Platform { return proxy.Platforms[f.runtime] }

// arg gives the program's argument with a role, or zero if the function has none.
func (f *frame) arg(role api.Role) uintptr { return argument(f.Call, f.fn, role) }

func argument(c *api.Call, fn *api.Function, role api.Role) uintptr {
	if i := fn.Find(role); i >= 0 {
		return c.Args[i]
	}
	return 0
}

// count reads a cl_uint argument. The upper half of its word may hold anything.
func (f *frame) count(index int) int { return int(uint32(f.Args[index])) }

// hold keeps an object alive until the call ends.
func (f *frame) hold(h uintptr, kinds registry.Kinds) (*registry.Object, error) {
	o, err := f.caller.Hold(registry.Handle(h), kinds)
	if err != nil {
		return nil, err
	}
	if f.first == nil {
		f.first, f.runtime = o, o.Runtime()
	}
	f.held = append(f.held, o)
	return o, nil
}

// lend gives words that stay in place until the call ends. Their address is never NULL.
func (f *frame) lend(words int) []uintptr {
	if end := f.spareUsed + words; end < len(f.spare) {
		memory := f.spare[f.spareUsed:end]
		clear(memory)
		f.spareUsed = end
		return memory
	}
	memory := make([]uintptr, words, words+1)
	f.lent = append(f.lent, memory)
	return memory
}

func (f *frame) after(do func()) { f.afterCall = append(f.afterCall, do) }

func (f *frame) onSuccess(do func()) {
	f.after(func() {
		if f.succeeded() {
			do()
		}
	})
}

// succeeded is for when the driver has returned.
func (f *frame) succeeded() bool { return succeeded(f.Call, f.fn) }

func succeeded(c *api.Call, fn *api.Function) bool {
	if fn.ReturnsStatus {
		return opencl.Status(c.Result) == opencl.Success
	}
	return c.Result != 0 || fn.Makes == registry.None
}

// ask has the edge call a function with Swapped.
func (f *frame) ask(target uintptr, then func(*frame)) {
	f.Target, f.Next, f.then = target, api.NextCallAndResume, then
}

// letGo undoes all that the call has taken so far.
func (f *frame) letGo() {
	if f.marked {
		f.caller.Unmark()
		f.marked = false
	}
	for _, o := range f.held {
		f.caller.Drop(o)
	}
	f.first, f.held, f.reclaimed = nil, f.held[:0], f.reclaimed[:0]
	clear(f.afterCall)
	f.lent, f.spareUsed, f.afterCall = nil, 0, f.afterCall[:0]
}

// conclude ends the call with a result, after giving back to the driver whatever has died.
func (f *frame) conclude(result uintptr) {
	f.letGo()
	f.remains, f.standIns = f.caller.TakeRemains(append(f.remains[:0], f.standIns...)), f.standIns[:0]
	f.outcome, f.given = result, 0
	f.releaseNext()
}

func (f *frame) releaseNext() {
	if f.given == 1 && f.releasing {
		f.outcome = f.Result
	}
	if f.given == len(f.remains) {
		f.Result, f.Next, f.releasing = f.outcome, api.NextReturn, false
		f.pop()
		return
	}
	remains := &f.remains[f.given]
	f.given++
	var function opencl.Function
	function, f.Swapped[0], f.Swapped[1] = proxy.PrepareRelease(remains)
	release := proxy.Platforms[remains.Runtime].Address(function)
	switch {
	case release == 0:
		proxy.Log.Once("could not release a %v: the driver has no %v", remains.Kind, function)
		f.Result = 0
		f.releaseNext()
	case f.releasing && len(f.remains) == 1:
		f.Target, f.Next, f.releasing = release, api.NextCall, false
		f.pop()
	default:
		f.ask(release, (*frame).releaseNext)
	}
}

// fail ends the call with a status.
func (f *frame) fail(status opencl.Status) { f.conclude(failure(f.Call, status)) }

// failure gives what a function returns for a status, and stores the status where the function would.
func failure(c *api.Call, status opencl.Status) uintptr {
	fn := &api.Functions[c.Function]
	if fn.ReturnsStatus {
		return uintptr(status)
	}
	foreign.Store(argument(c, fn, api.Errcode), status)
	return 0
}
