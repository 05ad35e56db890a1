package cl

import (
	"context"
	"runtime"
	"slices"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// QueueOption changes how a queue works.
type QueueOption uint64

// The options for a queue.
const (
	OutOfOrder QueueOption = opencl.QueueOutOfOrder
	Profiling  QueueOption = opencl.QueueProfiling
)

// Queue runs commands on one device. Closing it closes its events and lets its commands run to their end.
type Queue struct {
	resource
	device *Device
}

// NewQueue makes a queue on a device, or on the context's first if that is nil.
func (c *Context) NewQueue(device *Device, options ...QueueOption) (*Queue, error) {
	defer guardSignals()()
	call := begin(opencl.CreateCommandQueue)
	defer call.end()
	context := call.use(c.base())
	if device == nil && call.err == nil {
		device = c.devices[0]
	}
	var properties QueueOption
	for _, option := range options {
		properties |= option
	}
	o := call.adopt(call.make(context, call.use(device.base()), uintptr(properties)), registry.Spec{Kind: registry.Queue})
	q := &Queue{device: device}
	return result(q, q.open(call, o, &node{}, c.base()))
}

// Device gives the queue's device.
func (q *Queue) Device() *Device { return q.device }

// Target is where a command goes: a [*Queue], or a [Route] made from one.
type Target interface{ route() Route }

// Route is a queue, with the events that a command waits for and the place for its own.
type Route struct {
	queue  *Queue
	after  []*Event
	record **Event
}

func (r Route) route() Route  { return r }
func (q *Queue) route() Route { return Route{queue: q} }

// After makes a command wait for events.
func (q *Queue) After(events ...*Event) Route { return q.route().After(events...) }

// After makes a command wait for more events.
func (r Route) After(events ...*Event) Route {
	r.after = append(slices.Clip(r.after), events...)
	return r
}

// Record stores the command's event, which the caller then closes. Without it a command has no event.
func (q *Queue) Record(event **Event) Route { return q.route().Record(event) }

// Record stores the command's event, which the caller then closes.
func (r Route) Record(event **Event) Route {
	r.record = event
	return r
}

func (r Route) base() *resource { return r.queue.base() }

// command is a call that enqueues. Its first object is the queue.
type command struct {
	*call
	Route
	vendorQueue uintptr
}

func beginCommand(function opencl.Function, target Target) command {
	c := command{call: begin(function)}
	if target != nil {
		c.Route = target.route()
	}
	c.vendorQueue = c.use(c.base())
	return c
}

// enqueue calls the function with the queue, the arguments, the wait list and the event. It gives the event, held until
// the call ends, if the caller needs one or the route has a place for one.
func (c command) enqueue(needsEvent bool, args ...uintptr) *registry.Object {
	return c.enqueueBy(needsEvent, args, func(all []uintptr) opencl.Status { return c.platform.Call(c.function, all...) })
}

func (c command) enqueueBy(needsEvent bool, args []uintptr, request func(all []uintptr) opencl.Status) *registry.Object {
	count, waits := useAll(c.call, c.after)
	var place uintptr
	vendor := c.room(1)
	if needsEvent || c.record != nil {
		place = foreign.Address(vendor)
	}
	all := append(append(append(c.room(len(args) + 4)[:0], c.vendorQueue), args...), count, waits, place)
	if c.attempt(place != 0, func() opencl.Status { return request(all) }) != nil {
		return nil
	}
	for _, o := range c.held {
		c.NoteWaitedFor(c.caller, o)
	}
	notes := c.held[0].Notes()
	if notes.AddWork(registry.Commands, 0); place == 0 {
		return nil
	}
	o := c.adopt(vendor[0], registry.Spec{Kind: registry.Event})
	if o == nil {
		return nil
	}
	if notes.AddWork(registry.Commands, c.Registry.Handle(o)); c.record == nil {
		c.caller.Disown(o)
	} else if event := new(Event); event.open(c.call, o, &node{}, c.base()) == nil {
		*c.record = event
	}
	return o
}

// transfer enqueues a command that uses pinned Go memory, and waits for it unless ctx is nil.
func (c command) transfer(ctx context.Context, pinner *runtime.Pinner, args ...uintptr) error {
	if ctx != nil {
		_ = c.fail(context.Cause(ctx))
	}
	return c.follow(ctx, c.enqueue(true, args...), func(*registry.Caller) { pinner.Unpin() })
}

// Marker enqueues a command that ends when the target's events have, or all earlier commands if it has none.
func Marker(target Target) error { return bare(opencl.EnqueueMarkerWithWaitList, target) }

// Barrier is a [Marker] that later commands also wait for.
func Barrier(target Target) error { return bare(opencl.EnqueueBarrierWithWaitList, target) }

func bare(function opencl.Function, target Target) error {
	c := beginCommand(function, target)
	defer c.end()
	c.enqueue(false)
	return c.err
}

// Flush sends the queue's commands to its device.
func (q *Queue) Flush() error {
	c := beginCommand(opencl.Flush, q)
	defer c.end()
	return c.do(c.vendorQueue)
}

// Finish waits for the commands that are in the queue now.
func (q *Queue) Finish(ctx context.Context) error {
	c := beginCommand(opencl.EnqueueMarkerWithWaitList, q)
	defer c.end()
	marker := c.enqueue(true)
	if c.function = opencl.Finish; c.follow(ctx, marker, nil) == nil && c.held[0].Notes().Properties.Load()&opencl.QueueOutOfOrder != 0 {
		c.held[0].Notes().TakeWork()
	}
	return c.err
}
