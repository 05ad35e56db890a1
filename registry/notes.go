package registry

import (
	"sync/atomic"
	"unsafe"

	"oclproxy.example/oclproxy/internal/opencl"
)

// Notes is what the edge writes down about a kernel or a queue, so that it need not enter Go to tell.
type Notes struct {
	// arguments has, for each argument of a kernel, the Handle that it was set to, or one of the values below.
	arguments     *atomic.Uintptr `edge:"arguments"`
	argumentCount uint32          `edge:"argument_count"`

	// work is the Work that a queue was given since it was last known to be idle.
	work atomic.Uint32 `edge:"work"`
	// Properties are a queue's cl_command_queue_properties.
	Properties atomic.Uint64 `edge:"properties"`
	// epoch counts the runs of a queue's events that no Transfer has come between.
	epoch atomic.Uint64
}

// What is noted for a kernel argument that is not a handle.
const (
	// ArgumentUnknown says nothing about the argument's type.
	ArgumentUnknown Handle = iota
	// ArgumentScalar follows a value as wide as a handle that was not one.
	ArgumentScalar
)

// Work says what may be unfinished on a queue.
type Work uint32

// Sorts of work.
const (
	Commands Work = 1 << iota
	// HostAccess is a command that reads or writes the program's own memory after its call has returned.
	HostAccess
	// unwitnessed goes with HostAccess until the queue's next event, whose end will prove that the access is over.
	unwitnessed

	// Transfer is the Work of a call that starts a HostAccess.
	Transfer = Commands | HostAccess | unwitnessed
)

// Notes gives the notes of a kernel or a queue.
func (o *Object) Notes() *Notes { return &o.details.Load().Notes }

// Arguments gives a kernel's noted arguments.
func (n *Notes) Arguments() []atomic.Uintptr { return unsafe.Slice(n.arguments, n.argumentCount) }

// Work gives what may be unfinished on a queue.
func (n *Notes) Work() Work { return Work(n.work.Load()) }

// AddWork notes a command that the driver has accepted.
func (n *Notes) AddWork(work Work) {
	if n.Work()&work != work {
		n.work.Or(uint32(work))
	}
}

// TakeWork goes before a call that finishes the queue. If the call fails, give the result back to AddWork.
func (n *Notes) TakeWork() Work { return Work(n.work.Swap(0)) }

// Epoch gives the Size for a queue's new event. It is zero unless that event's end will prove something.
func (n *Notes) Epoch() uint64 {
	work := n.Work()
	if work&HostAccess == 0 || n.Properties.Load()&opencl.QueueOutOfOrder != 0 {
		return 0
	}
	if work&unwitnessed != 0 {
		n.epoch.Add(1)
		n.work.And(^uint32(unwitnessed))
	}
	return n.epoch.Load()
}

// SettleHostAccess takes HostAccess out of a queue's work if an event that came after all of it has ended.
func (o *Object) SettleHostAccess(ended func(event *Object) bool) {
	if o.kind != Event || o.size == 0 {
		return
	}
	n := o.parent.Notes()
	if work := n.Work(); work&(HostAccess|unwitnessed) == HostAccess && n.epoch.Load() == o.size && ended(o) {
		n.work.CompareAndSwap(uint32(work), uint32(work&^HostAccess))
	}
}

// RecordLaunch notes the arguments of a launch in a command buffer, under its mutable command or under zero.
func (o *Object) RecordLaunch(command Handle, arguments []Handle) {
	d := o.ensureDetails()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.launches == nil {
		d.launches = map[Handle][]Handle{}
	}
	d.launches[command] = append(d.launches[command], arguments...)
}

// UpdateLaunch changes one argument of a recorded launch.
func (o *Object) UpdateLaunch(command Handle, index int, argument Handle) {
	d := o.ensureDetails()
	d.mu.Lock()
	defer d.mu.Unlock()
	if arguments := d.launches[command]; index < len(arguments) {
		arguments[index] = argument
	}
}

// RecordedArguments lists the arguments of one launch in a command buffer, or of all of them if command is zero.
func (o *Object) RecordedArguments(command Handle) (all []Handle) {
	d := o.ensureDetails()
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, arguments := range d.launches {
		if command == 0 || command == key {
			all = append(all, arguments...)
		}
	}
	return all
}
