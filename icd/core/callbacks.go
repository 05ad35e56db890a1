package main

import (
	"sync"
	"sync/atomic"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// callback is a function of the program that a driver may call. The driver is given one of the edge's functions in its
// place, and an id as the user data.
type callback struct {
	id, function, data uintptr
	callbackShape

	mu sync.Mutex // guards the rest
	// subject is the first argument, in place of the driver's handle.
	subject registry.Handle
	// held keeps the subject usable until the callback has returned.
	held    []*registry.Object
	running bool
	// adopt makes the subject, for a callback that can come before its object has a handle.
	adopt func(c *registry.Caller, vendor registry.Vendor)
}

type callbackShape struct {
	arguments int
	// holds is false for destructors, whose subject is dead already.
	holds bool
	// repeats is true for a context's error callback, which has no subject.
	repeats bool
}

func shapeOf(fn *api.Function) callbackShape {
	switch fn.ID {
	case opencl.CreateContext, opencl.CreateContextFromType:
		return callbackShape{arguments: 4, repeats: true}
	case opencl.EnqueueSVMFree:
		return callbackShape{arguments: 4, holds: true}
	case opencl.SetEventCallback:
		return callbackShape{arguments: 3, holds: true}
	case opencl.BuildProgram, opencl.CompileProgram, opencl.LinkProgram:
		return callbackShape{arguments: 2, holds: true}
	default:
		return callbackShape{arguments: 2}
	}
}

var callbacks struct {
	lastID  atomic.Uintptr
	running atomic.Int64
	waiting sync.Map // id → *callback
	errors  sync.Map // a context's registry.Vendor → the id of its error callback
	// silence stops the callbacks up to an id, whose code or data is gone.
	silence atomic.Pointer[silence]
}

// silence is announced before it is certain, so that no callback slips into a module that is being unloaded.
type silence struct {
	upTo    uintptr
	decided chan struct{}
	certain bool
	earlier *silence
}

func (s *silence) decide(certain bool) {
	if s.certain = certain; certain {
		s.earlier = nil
	}
	close(s.decided)
}

func silenced(id uintptr) bool {
	for s := callbacks.silence.Load(); s != nil && id <= s.upTo; s = s.earlier {
		if <-s.decided; s.certain {
			return true
		}
	}
	return false
}

// A forked child's ids differ from those that its parent's drivers still have.
func newCallbackID() uintptr { return callbacks.lastID.Add(1) | process.forks<<48 }

func (f *frame) prepareCallback() {
	at := f.fn.Find(api.Callback)
	if at < 0 {
		return
	}
	cb := &callback{function: f.Args[at], data: f.Args[at+1], callbackShape: shapeOf(f.fn)}
	if f.fn.ID == opencl.LinkProgram {
		f.prepareLink(cb)
	}
	if cb.function == 0 {
		return
	}
	if !cb.repeats && f.fn.ID != opencl.LinkProgram {
		cb.subject = proxy.Registry.Handle(f.first)
	}
	if cb.holds {
		cb.hold(f.caller, proxy.Registry.Handle(f.first))
	}
	f.Swapped[at], f.Swapped[at+1] = edge.Callbacks[cb.arguments], f.register(cb)
	if f.fn.ID == opencl.SetEventCallback {
		watchForLostCallbacks()
	}
}

// register gives the id by which the driver's call will find a callback.
func (f *frame) register(cb *callback) uintptr {
	cb.id = newCallbackID()
	callbacks.waiting.Store(cb.id, cb)
	f.after(func() { f.registered(cb) })
	return cb.id
}

func (cb *callback) hold(c *registry.Caller, h registry.Handle) {
	if o, err := c.Hold(h, registry.AnyKind); err == nil {
		cb.held = append(cb.held, o)
	}
}

// takeHeld gives up the holds, unless the callback is running and will do so itself.
func (cb *callback) takeHeld() (held []*registry.Object) {
	cb.mu.Lock()
	defer cb.mu.Unlock()
	if !cb.running {
		held, cb.held = cb.held, nil
	}
	return held
}

// registered forgets a callback that the driver did not accept.
func (f *frame) registered(cb *callback) {
	status := opencl.Status(f.Result)
	switch {
	case f.succeeded() && cb.repeats:
		callbacks.errors.Store(proxy.Registry.Marked(registry.Handle(f.Result)).Vendor(), cb.id)
		return
	case f.succeeded():
		return
	// Some drivers report a failed build both ways, and some only here.
	case f.fn.ReturnsStatus && (status == opencl.BuildProgramFailure || status == opencl.CompileProgramFailure):
	default:
		callbacks.waiting.Delete(cb.id)
	}
	f.held = append(f.held, cb.takeHeld()...)
}

func forgetErrorCallback(context registry.Vendor) {
	if id, found := callbacks.errors.LoadAndDelete(context); found {
		callbacks.waiting.Delete(id)
	}
}

// prepareLink gives the new program its handle when it is first seen, which may be in the callback. The driver can then
// fail the call and destroy the program, so that handle gets a reference of its own.
func (f *frame) prepareLink(cb *callback) {
	spec := registry.Spec{Kind: registry.Program, Runtime: f.runtime, MadeBy: f.fn.ID, Parent: f.first}
	platform := f.platform()
	adopt := func(c *registry.Caller, vendor registry.Vendor) (err error) {
		spec.Vendor, cb.adopt = vendor, nil
		if cb.subject, err = proxy.Adopt(c, &spec); err == nil && cb.function != 0 {
			cb.hold(c, cb.subject)
		}
		return err
	}
	cb.adopt = func(c *registry.Caller, vendor registry.Vendor) {
		if platform.Call(opencl.RetainProgram, uintptr(vendor)) == opencl.Success {
			_ = adopt(c, vendor) // the callback then gets NULL
		}
	}
	f.after(func() {
		cb.mu.Lock()
		defer cb.mu.Unlock()
		switch early := cb.subject != 0; {
		case early && f.Result != 0:
			_ = platform.Call(opencl.ReleaseProgram, f.Result)
			f.Result = uintptr(cb.subject)
		case early:
			f.caller.DisownHandle(cb.subject)
		case f.Result == 0:
			cb.adopt = nil
		case adopt(f.caller, registry.Vendor(f.Result)) != nil:
			f.Result = outOfHandles(f.Call, registry.ErrFull)
		default:
			f.Result = uintptr(cb.subject)
		}
		if f.Result != 0 {
			f.thread.noteCreation(cb.subject)
		}
	})
}

// callBack is a driver calling one of the edge's callbacks.
func (f *frame) callBack() {
	found, known := callbacks.waiting.Load(f.Args[0])
	// The program is not told of errors in the proxy's own questions.
	if !known || found.(*callback).repeats && f.FromCore {
		f.conclude(0)
		return
	}
	cb := found.(*callback)
	copy(f.Swapped[:], f.Args[1:cb.arguments])
	f.Swapped[cb.arguments-1] = cb.data
	if !cb.repeats {
		f.Swapped[0] = uintptr(cb.begin(f.caller, registry.Vendor(f.Args[1])))
	}
	if cb.arguments == 1 && cb.data != 0 { // a native kernel, and the length of its arguments
		f.Swapped[0] = f.Args[1] + nativeHeader
	}
	callbacks.running.Add(1)
	end := func(f *frame) {
		callbacks.running.Add(-1)
		cb.end()
		f.conclude(0)
	}
	if silenced(cb.id) {
		end(f)
		return
	}
	f.ask(cb.function, end)
}

func (cb *callback) begin(c *registry.Caller, vendor registry.Vendor) registry.Handle {
	cb.mu.Lock()
	defer cb.mu.Unlock()
	cb.running = true
	if cb.adopt != nil && vendor != 0 {
		cb.adopt(c, vendor)
	}
	return cb.subject
}

func (cb *callback) end() {
	if cb.repeats {
		return
	}
	cb.mu.Lock()
	held := cb.held
	cb.held = nil
	cb.mu.Unlock()
	for _, o := range held {
		proxy.DropFromCallback(o)
	}
	callbacks.waiting.Delete(cb.id)
}
