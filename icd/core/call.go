package main

import (
	"errors"
	"fmt"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/registry"
)

// begin takes a call that the edge could not carry.
func (f *frame) begin() {
	if proxy.Settings.Strict && f.fn.OnlyCounts() {
		f.trace((*frame).admit)
		return
	}
	f.admit()
}

func (f *frame) admit() {
	if f.fn.Is(api.Retains|api.Releases) && edge.Gate.Load() == api.GateOpen {
		f.countReference()
		return
	}
	if isLayer() {
		findPlatformsBelow()
	}
	var refused *refusal
	for {
		copy(f.Swapped[:], f.Args[:len(f.fn.Params)])
		refused = f.translate()
		// Marked first, so that either a teardown waits for this call or this call sees the teardown.
		f.marked = f.first != nil && f.caller.Mark(f.first)
		closure := f.closure()
		if closure == nil {
			break
		}
		f.letGo()
		closure.wait()
	}
	switch gate := edge.Gate.Load(); {
	case f.fn.OnlyCounts() && (gate == api.GateTerminating || f.thread.exits && exitState.tornDown.Load()):
		f.conclude(0)
	case f.thread.exits && exitState.tornDown.Load():
		f.fail(opencl.InvalidOperation)
	case f.fn.Is(api.Retains | api.Releases):
		f.letGo()
		f.countReference()
	case refused != nil:
		f.refuse(refused)
	default:
		f.dispatch()
	}
}

// afterFailure takes over a call that the edge carried and the driver failed, in case it is worth another try.
func (f *frame) afterFailure() {
	result := f.Result
	if !wiring.IsShortage(f.status()) {
		f.conclude(result)
		return
	}
	copy(f.Swapped[:], f.Args[:len(f.fn.Params)])
	if f.translate() != nil || !f.shouldRepeat() {
		f.conclude(result)
		return
	}
	f.dispatch()
}

// dispatch applies the function's own rule, if it has one, and calls the driver unless that has answered.
func (f *frame) dispatch() {
	if answer := answers[f.fn.ID]; answer != nil {
		f.conclude(answer(f))
		return
	}
	if p := f.fn.Params[0]; p.Role == api.Handle && f.Args[0] == 0 && !p.Kinds.Has(registry.Platform) {
		f.fail(p.Invalid)
		return
	}
	if f.first == nil {
		runtime, status := f.runtimeWithoutHandle()
		if status != opencl.Success {
			f.fail(status)
			return
		}
		f.runtime = runtime
	}
	target := f.platform().Address(f.fn.ID)
	if target == 0 {
		f.fail(opencl.InvalidOperation)
		return
	}
	if edge.Targets[f.runtime][f.fn.ID].Store(target); f.first == nil {
		target = throughLoader(f.platform()).Address(f.fn.ID)
	}

	for _, prepare := range [...]func(*frame) *refusal{(*frame).checkInheritance, rules[f.fn.ID], (*frame).prepareFree} {
		if prepare == nil {
			continue
		}
		if refused := prepare(f); refused != nil {
			f.refuse(refused)
			return
		}
	}
	if len(f.reclaimed) > 0 && f.serveReclaimed() || f.fn.Has(api.QueryName) && f.prepareQuery() {
		return
	}
	f.prepareOutputs()
	f.prepareCallback()
	f.noteWork()
	f.noteAwaited()
	if f.fn.Is(api.Loads) {
		process.runtime.beginLoading()
		f.after(process.runtime.endLoading)
	}
	f.ask(target, (*frame).returned)
}

func (f *frame) returned() {
	if f.shouldRepeat() {
		f.ask(f.Target, (*frame).returned)
		return
	}
	for i := 0; i < len(f.afterCall); i++ { // one may add another
		f.afterCall[i]()
	}
	f.conclude(f.Result)
}

// runtimeWithoutHandle is for a call that names no object: by the specification's leave, or by mistake.
func (f *frame) runtimeWithoutHandle() (registry.Runtime, opencl.Status) {
	// Only a layer sees a NULL platform, and the loader below it judges that.
	if p := f.fn.Params[0]; p.Role == api.Properties || p.Kinds.Has(registry.Platform) {
		return defaultRuntime(f.caller)
	}
	for i, p := range f.fn.Params {
		switch {
		case p.Role == api.List && (f.count(i-1) == 0 || f.Args[i] == 0):
			if f.fn.ID != opencl.EnqueueCommandBufferKHR {
				return 0, opencl.InvalidValue
			}
		case p.Role == api.List || p.Role == api.Handle:
			return 0, p.Invalid
		}
	}
	return 0, opencl.InvalidOperation
}

// countReference is a retain or a release.
func (f *frame) countReference() {
	param := &f.fn.Params[0]
	if f.Args[0] == 0 {
		f.fail(param.Invalid)
		return
	}
	o, err := f.hold(f.Args[0], param.Kinds)
	switch {
	case err != nil:
	case o.Is(registry.Inherited):
	case f.fn.Is(api.Retains):
		f.noteCounting(o)
		f.caller.Retain(o)
	default:
		f.noteCounting(o)
		if err = f.caller.Release(o); err == nil {
			f.released(o)
			return
		}
	}
	if err != nil {
		f.refuse(&refusal{param.Invalid, err})
		return
	}
	f.conclude(0)
}

func (f *frame) released(o *registry.Object) {
	f.releasing = true
	// A program that polls has not told the proxy that its transfer is over.
	if proxy.Registry.EndsTransfer(o) && proxy.HasEnded(o) {
		proxy.Registry.NoteEnded(o)
	}
	if o.Kind() != registry.Queue || o.Is(registry.OnDevice) || o.Count() == 0 && o.Notes().Work() == 0 {
		f.conclude(0)
		return
	}
	// Each release of a queue flushes it, though the driver's own reference stays. Oclgrind's flush can block where its
	// release does not, so a release that is not the last is passed on as one.
	call := opencl.Flush
	if o.Count() > 0 && f.platform().Call(opencl.RetainCommandQueue, uintptr(o.Vendor())) == opencl.Success {
		call = opencl.ReleaseCommandQueue
	}
	f.Swapped[0] = uintptr(o.Vendor())
	f.ask(f.platform().Address(call), func(f *frame) { f.conclude(0) })
}

// noteWork keeps a queue's notes as the edge does for the calls that it carries.
func (f *frame) noteWork() {
	if f.fn.ID == opencl.WaitForEvents {
		f.onSuccess(func() {
			for _, o := range f.held {
				if o.Kind() == registry.Event {
					proxy.Registry.NoteEnded(o)
				}
			}
		})
	}
	if !f.fn.Is(api.Enqueues | api.Finishes) {
		return
	}
	notes, blocking := f.queue().Notes(), uint32(f.arg(api.Blocking)) != 0
	if f.fn.Is(api.Finishes) || blocking && notes.Properties.Load()&opencl.QueueOutOfOrder == 0 {
		taken := notes.TakeWork()
		f.after(func() {
			if !f.succeeded() {
				notes.AddWork(taken, 0)
			}
		})
		return
	}
	work := registry.Commands
	if f.fn.Is(api.TouchesHost) || f.fn.Has(api.Blocking) && !blocking {
		work |= registry.HostAccess
	}
	f.onSuccess(func() {
		var event registry.Handle
		if place := foreign.At[registry.Handle](f.arg(api.NewEvent)); place != nil {
			event = *place
		}
		notes.AddWork(work, event)
	})
}

// noteAwaited keeps track of the unset user events that commands wait for.
func (f *frame) noteAwaited() {
	if !f.fn.Is(api.Enqueues) && f.fn.ID != opencl.SetUserEventStatus {
		return
	}
	for _, o := range f.held {
		if o.Kind() == registry.UserEvent {
			f.onSuccess(func() { proxy.NoteWaitedFor(f.caller, o) })
		}
	}
}

// queue gives the queue that a command goes to.
func (f *frame) queue() *registry.Object {
	if f.first.Kind() == registry.CommandBuffer {
		return f.first.Parent()
	}
	return f.first
}

var errInherited = errors.New("was made before the process forked, and the runtime's threads stayed in the parent")

// checkInheritance refuses what would wait for threads that a forked child does not have.
func (f *frame) checkInheritance() *refusal {
	if process.forks == 0 {
		return nil
	}
	waits := f.fn.ID == opencl.WaitForEvents
	if !waits && !f.fn.Is(api.Enqueues|api.Finishes) && f.fn.Makes != registry.Queue &&
		f.fn.ID != opencl.Flush && f.fn.ID != opencl.SetUserEventStatus {
		return nil
	}
	for _, o := range f.held {
		if o.Is(registry.Inherited) && o.Kind() != registry.SubDevice && (!waits || !proxy.HasEnded(o)) {
			return &refusal{opencl.InvalidOperation, fmt.Errorf("%v %w", proxy.Registry.Describe(o), errInherited)}
		}
	}
	return nil
}

// prepareOutputs arranges for what the driver makes to be given handles.
func (f *frame) prepareOutputs() {
	if i := f.fn.Find(api.NewEvent); i >= 0 && f.Args[i] != 0 {
		event := f.lend(1)
		f.Swapped[i] = foreign.Address(event)
		f.onSuccess(func() {
			if event[0] != 0 {
				f.thread.adoptEvent(f.Call, f.fn, f.queue(), event[0])
			}
		})
	}
	if f.fn.Makes != registry.None && f.fn.ID != opencl.LinkProgram {
		f.onSuccess(func() { f.thread.adoptResult(f.Call, f.fn, f.runtime, f.first, f.held) })
	}
	if f.fn.Has(api.Room) {
		f.prepareList()
	}
	if f.fn.Has(api.NewCommand) {
		f.prepareRecording()
	}
}
