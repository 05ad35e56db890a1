package main

import (
	"context"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/registry"
)

// reclaimedPlace is where the driver expects one of its events, and the program has given a reclaimed one.
type reclaimedPlace struct {
	place *uintptr
	event *registry.Object
}

// serveReclaimed answers a call about reclaimed events, or puts stand-ins in their places for the driver to answer. It
// reports whether it has ended the call.
func (f *frame) serveReclaimed() (ended bool) {
	facts := f.reclaimed[0].event.Facts()
	if answer, status, known := f.recall(facts); known {
		if status == opencl.Success {
			status = giveAnswer(answer, f.Args[2], f.Args[3], f.Args[4])
		}
		f.fail(status)
		return true
	}
	standIns := map[registry.Handle]uintptr{}
	for _, reclaimed := range f.reclaimed {
		facts := reclaimed.event.Facts()
		if standIns[facts.Context] == 0 {
			context, err := f.hold(uintptr(facts.Context), registry.Context.Set())
			if err != nil {
				f.serveOrphan(facts.Context)
				return true
			}
			if standIns[facts.Context] = f.standIn(context); standIns[facts.Context] == 0 {
				f.fail(opencl.OutOfHostMemory)
				return true
			}
			f.flushForWait(facts.Queue)
		}
		*reclaimed.place = standIns[facts.Context]
	}
	return false
}

// recall gives the answer to a query about a reclaimed event, if the call is one that its record covers.
func (f *frame) recall(facts *registry.Facts) (answer []byte, status opencl.Status, known bool) {
	if f.fn.ID != opencl.GetEventInfo && f.fn.ID != opencl.GetEventProfilingInfo {
		return nil, 0, false
	}
	name := opencl.Query(f.Args[1])
	if f.fn.ID == opencl.GetEventProfilingInfo {
		if i := int(name - opencl.ProfilingQueued); i < len(facts.Times) {
			return foreign.Bytes(facts.Times[i : i+1]), facts.Statuses[i], true
		}
		if facts.Statuses[0] != opencl.Success {
			return nil, facts.Statuses[0], true
		}
		return nil, opencl.InvalidValue, true
	}
	switch name {
	case opencl.EventQueue:
		answer = foreign.Bytes([]registry.Handle{facts.Queue})
	case opencl.EventContext:
		answer = foreign.Bytes([]registry.Handle{facts.Context})
	case opencl.EventCommandType:
		answer = foreign.Bytes([]uint32{facts.Command})
	case opencl.EventStatus:
		answer = foreign.Bytes([]int32{opencl.Complete})
	case opencl.EventReferenceCount:
		answer = foreign.Bytes([]uint32{f.first.Count()})
	}
	return answer, opencl.Success, answer != nil
}

func (f *frame) standIn(context *registry.Object) uintptr {
	event, err := proxy.StandIn(context)
	if err != nil && f.relieve() {
		event, err = proxy.StandIn(context)
	}
	if err == nil {
		f.standIns = append(f.standIns, registry.Remains{Kind: registry.UserEvent, Runtime: context.Runtime(), Vendor: registry.Vendor(event)})
	}
	return event
}

// flushForWait keeps the flush that a wait implies.
func (f *frame) flushForWait(h registry.Handle) {
	if f.fn.ID != opencl.WaitForEvents {
		return
	}
	if queue, err := f.hold(uintptr(h), registry.Queue.Set()); err == nil && queue.Notes().Work() != 0 {
		_ = proxy.Platform(queue).Call(opencl.Flush, uintptr(queue.Vendor()))
	}
}

// serveOrphan ends a call that names a reclaimed event whose context was let go in a shortage.
func (f *frame) serveOrphan(context registry.Handle) {
	switch f.fn.ID {
	case opencl.WaitForEvents:
		for _, o := range f.held {
			if registry.Events.Has(o.Kind()) && (!o.Is(registry.Reclaimed) || o.Facts().Context != context) {
				f.fail(opencl.InvalidContext)
				return
			}
		}
		f.conclude(0)
	case opencl.SetEventCallback:
		const submitted = 2
		if function := f.arg(api.Callback); function != 0 && f.count(1) <= submitted {
			f.Swapped[0], f.Swapped[2] = f.Args[0], f.arg(api.UserData)
			f.ask(function, func(f *frame) { f.conclude(0) })
			return
		}
		f.fail(opencl.InvalidValue)
	case opencl.GetEventInfo:
		f.fail(opencl.InvalidValue)
	default:
		f.fail(opencl.InvalidContext)
	}
}

// prepareSetStatus keeps a stand-in from passing for a user event.
func (f *frame) prepareSetStatus() *refusal {
	if f.first.Is(registry.Reclaimed) {
		return &refusal{status: opencl.InvalidEvent}
	}
	return nil
}

// status gives what the driver said of the call.
func (f *frame) status() opencl.Status {
	if f.fn.ReturnsStatus {
		return opencl.Status(f.Result)
	}
	if errcode := f.arg(api.Errcode); errcode != 0 && f.Result == 0 {
		return *foreign.At[opencl.Status](errcode)
	}
	return opencl.Success
}

// shouldRepeat reports whether the driver turned the call down for lack of something that has now been freed.
func (f *frame) shouldRepeat() bool {
	if !wiring.IsShortage(f.status()) || !f.fn.Repeatable() || proxy.Settings.Observe {
		return false
	}
	// A blocking call can fail after its command has run, unless the queue takes no commands at all.
	if uint32(f.arg(api.Blocking)) != 0 && !proxy.Refuses(f.queue()) {
		return false
	}
	return f.relieve()
}

func (f *frame) relieve() (freed bool) {
	remedy, wantsEvent := f.remedy, f.arg(api.NewEvent) != 0
	// A callback may not wait in the driver, even for an event that has finished.
	if f.caller.Depth() == 1 {
		f.remedy, freed = proxy.Relieve(f.caller, remedy, wantsEvent, true)
		return freed
	}
	var next wiring.Remedy
	result := make(chan bool, 1)
	proxy.InBackground(func(c *registry.Caller) {
		var freed bool
		next, freed = proxy.Relieve(c, remedy, wantsEvent, false)
		result <- freed
	})
	ctx, cancel := context.WithTimeout(context.Background(), proxy.Settings.Deadline)
	defer cancel()
	if freed = within(ctx, result); freed {
		f.remedy = next
	}
	return freed
}

// within gives a result that comes in time, or false.
func within(ctx context.Context, result <-chan bool) bool {
	select {
	case value := <-result:
		return value
	case <-ctx.Done():
		return false
	}
}
