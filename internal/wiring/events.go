package wiring

import (
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// youngEvents is how many of the newest unreleased events keep their driver's event.
const youngEvents = 4096

// Inspect asks the driver all about an event.
func (p *Proxy) Inspect(event *registry.Object, facts *registry.Facts) teardown.Progress {
	platform, vendor := p.Platform(event), uintptr(event.Vendor())
	switch state := p.State(event); {
	// Without user events, nothing could stand in for it in a wait list.
	case state < opencl.Complete || platform.Address(opencl.CreateUserEvent) == 0:
		return teardown.Unfit
	case state > opencl.Complete:
		return teardown.Unfinished
	}
	// Only a wait makes the command's writes visible; seeing it complete does not.
	if p.wait(event) != opencl.Success {
		return teardown.Unfit
	}
	var status opencl.Status
	if facts.Command, status = loader.Value[uint32](platform, opencl.GetEventInfo, opencl.EventCommandType, vendor); status != opencl.Success {
		return teardown.Unfit
	}
	var latest uint64
	for i := range facts.Times {
		time, status := loader.Value[uint64](platform, opencl.GetEventProfilingInfo, opencl.ProfilingQueued+opencl.Query(i), vendor)
		if IsShortage(status) {
			return teardown.Unfinished
		}
		if status == opencl.Success {
			latest = time
		}
		facts.Statuses[i], facts.Times[i] = status, latest // a repeated value packs smallest
	}
	p.Registry.NoteEnded(event)
	return teardown.Succeeded
}

func (p *Proxy) wait(event *registry.Object) opencl.Status {
	return p.Platform(event).WaitForEvent(uintptr(event.Vendor()))
}

// Wait blocks until an event's command has ended, unless the driver fails the wait itself.
func (p *Proxy) Wait(event *registry.Object) (ended bool) {
	return p.wait(event) == opencl.Success || p.HasEnded(event)
}

// IsShortage reports whether a status says that the driver has run out of something.
func IsShortage(status opencl.Status) bool {
	return status == opencl.OutOfResources || status == opencl.OutOfHostMemory || status == opencl.MemObjectAllocationFailed
}

// Remedy is a way to relieve a shortage.
type Remedy uint8

// The remedies, in the order to try them. Each deserves one more try of the call.
const (
	// ReclaimEvents and the numbers after it are rounds of reclaiming. Only a call that asks for an event gets more
	// than one, because other threads can take the room that was made for it.
	ReclaimEvents Remedy = 0
	// ReleaseParents lets go of released queues and contexts, which the program could still reach through its events.
	ReleaseParents Remedy = 64
	NoRemedy              = ReleaseParents + 1
)

// A command that takes longer than this is taken never to end.
const longestCommand = time.Minute

// Relieve tries remedies until one frees something, and gives the next. A callback must not wait for commands.
func (p *Proxy) Relieve(c *registry.Caller, remedy Remedy, wantsEvent, mayWait bool) (next Remedy, freed bool) {
	if p.Settings.Observe {
		return NoRemedy, false
	}
	var patience time.Duration
	if mayWait {
		// What waits for a user event may be waiting for this very thread.
		if patience = p.Settings.Deadline; !p.Registry.AnyAwaited() {
			patience = max(patience, longestCommand)
		}
	}
	if remedy < ReleaseParents && p.Reclaimer.Relieve(c, patience) {
		if wantsEvent {
			return remedy + 1, true
		}
		return ReleaseParents, true
	}
	if remedy <= ReleaseParents && c.Unanchor() {
		freed = c.CountRemains() > 0
		p.ReleaseRemains(c)
	}
	return NoRemedy, freed
}

// Refuses reports whether a queue turns down even a marker, for lack of resources.
func (p *Proxy) Refuses(queue *registry.Object) bool {
	platform := p.Platform(queue)
	marker, status := enqueueMarker(platform, uintptr(queue.Vendor()))
	if status == opencl.Success {
		p.releaseOwn(platform, opencl.ReleaseEvent, marker)
	}
	return IsShortage(status)
}

// StandIn makes a finished event of the driver's in a context, to take the place of reclaimed ones. The driver then
// checks contexts and reads an empty wait list as it would have. The caller releases it.
func (p *Proxy) StandIn(context *registry.Object) (uintptr, error) {
	platform := p.Platform(context)
	event, status := platform.Create(opencl.CreateUserEvent, uintptr(context.Vendor()))
	if status != opencl.Success {
		return 0, status.Err(opencl.CreateUserEvent)
	}
	if err := platform.Call(opencl.SetUserEventStatus, event, opencl.Complete).Err(opencl.SetUserEventStatus); err != nil {
		p.releaseOwn(platform, opencl.ReleaseEvent, event)
		return 0, err
	}
	return event, nil
}

// NoteWaitedFor is for an object that a command has named, or a user event that has been set. It keeps track of the
// unset user events that commands wait for.
func (p *Proxy) NoteWaitedFor(c *registry.Caller, o *registry.Object) {
	if o.Kind() != registry.UserEvent {
		return
	}
	// Noted before asking, so that another thread cannot set it unseen in between.
	if c.SetAwaited(o, true); p.HasEnded(o) {
		c.SetAwaited(o, false)
	}
}
