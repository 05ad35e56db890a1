package cl

import (
	"context"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// Event stands for one command. [Queue.Record] asks for it.
type Event struct{ resource }

// State is how far a command has got.
type State int32

// The states, latest first.
const (
	Complete State = iota
	Running
	Submitted
	Queued
)

// State does not wait. If the command has failed, the error says how.
func (e *Event) State() (State, error) {
	c := begin(opencl.GetEventInfo)
	defer c.end()
	o := c.hold(e.base())
	if o == nil {
		return Complete, c.err
	}
	if state := c.State(o); state > opencl.Complete {
		return State(state), nil
	}
	return Complete, c.outcome(o)
}

// Wait waits for the command, and gives its error or the context's. Many waits do not take many threads.
func (e *Event) Wait(ctx context.Context) error {
	c := begin(opencl.WaitForEvents)
	defer c.end()
	return c.follow(ctx, c.hold(e.base()), nil)
}

// Done gives a channel that is closed when the command ends, or at once if the event is closed. Unlike Wait it does not
// flush the queue.
func (e *Event) Done() <-chan struct{} {
	c := begin(opencl.SetEventCallback)
	defer c.end()
	if o := c.hold(e.base()); o != nil && !o.Is(registry.Reclaimed) {
		return c.watch(o, false)
	}
	done := make(chan struct{})
	close(done)
	return done
}

// WaitAll waits for events, and gives the first error.
func WaitAll(ctx context.Context, events ...*Event) error {
	for _, e := range events {
		if err := e.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Profile has the times at which a command reached each state, on the device's clock.
type Profile struct{ Queued, Submitted, Started, Ended time.Duration }

// Elapsed is how long the command ran.
func (p Profile) Elapsed() time.Duration { return p.Ended - p.Started }

// Profile is for a complete command of a queue with [Profiling].
func (e *Event) Profile() (p Profile, _ error) {
	c := begin(opencl.GetEventProfilingInfo)
	defer c.end()
	o := c.hold(e.base())
	for i, place := range []*time.Duration{&p.Queued, &p.Submitted, &p.Started, &p.Ended} {
		var value uint64
		var status opencl.Status
		switch {
		case c.err != nil:
			return Profile{}, c.err
		case o.Is(registry.Reclaimed):
			value, status = o.Facts().Times[i], o.Facts().Statuses[i]
		default:
			value, status = loader.Value[uint64](c.platform, c.function, opencl.ProfilingQueued+opencl.Query(i), uintptr(o.Vendor()))
		}
		*place, _ = time.Duration(value), c.check(status)
	}
	return p, c.err
}

// UserEvent is an event that the program ends. Closing one that was never set fails it.
type UserEvent struct{ Event }

// NewUserEvent makes a user event.
func (c *Context) NewUserEvent() (*UserEvent, error) {
	call := begin(opencl.CreateUserEvent)
	defer call.end()
	o := call.adopt(call.make(call.use(c.base())), registry.Spec{Kind: registry.UserEvent})
	e, n := new(UserEvent), new(node)
	n.finish = func() error { return endUserEvent(&resource{node: n}, true) }
	return result(e, e.open(call, o, n, c.base()))
}

// Complete lets the commands that wait for the event run.
func (e *UserEvent) Complete() error { return endUserEvent(e.base(), false) }

// Fail makes the commands that wait for the event fail. It does nothing if the event has been set.
func (e *UserEvent) Fail() error { return endUserEvent(e.base(), true) }

func endUserEvent(r *resource, fail bool) error {
	c := begin(opencl.SetUserEventStatus)
	defer c.end()
	o := c.hold(r)
	if o == nil {
		return c.err
	}
	if fail {
		_ = c.fail(c.Fail(o))
	} else {
		_ = c.do(uintptr(o.Vendor()), opencl.Complete)
	}
	if c.err == nil {
		c.NoteWaitedFor(c.caller, o)
		if w, known := watchers.Load(r.node.handle); known {
			w.(*watcher).finish(r.node.handle)
		}
	}
	return c.err
}
