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
	// samplers has a bit for each argument that has been set to one, by its index modulo 64.
	samplers atomic.Uint64 `edge:"samplers"`

	// last is QueueIdle, QueueBusy, or the event whose end will leave the queue idle.
	last atomic.Uintptr `edge:"last"`
	// hostAccess is set by a transfer that outlasts its call, until the queue is next known to be idle.
	hostAccess atomic.Bool `edge:"host_access"`
	// Properties are a queue's cl_command_queue_properties.
	Properties atomic.Uint64 `edge:"properties"`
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
)

// What is noted for a queue whose last command has no event.
const (
	QueueIdle = iota
	QueueBusy
)

// Notes gives the notes of a kernel or a queue.
func (o *Object) Notes() *Notes { return &o.details.Load().Notes }

// Arguments gives a kernel's noted arguments.
func (n *Notes) Arguments() []atomic.Uintptr { return unsafe.Slice(n.arguments, n.argumentCount) }

func (n *Notes) startKernel(spec *Spec) {
	n.arguments, n.argumentCount = unsafe.SliceData(make([]atomic.Uintptr, spec.Arguments)), spec.Arguments
	if spec.CloneOf == nil {
		return
	}
	original := spec.CloneOf.Notes()
	n.samplers.Store(original.samplers.Load())
	for i := range min(n.argumentCount, original.argumentCount) {
		n.Arguments()[i].Store(original.Arguments()[i].Load())
	}
}

// NoteArgument is for an argument that a kernel has been given. The kernel must have one at that index.
func (r *Registry) NoteArgument(kernel *Object, index int, argument Handle) {
	if o := r.Marked(argument); o != nil && o.kind == Sampler {
		kernel.Notes().samplers.Or(1 << (index % 64))
	}
	kernel.Notes().Arguments()[index].Store(uintptr(argument))
}

// Work gives what may be unfinished on a queue.
func (n *Notes) Work() Work {
	switch {
	case n.last.Load() == QueueIdle:
		return 0
	case n.hostAccess.Load():
		return Commands | HostAccess
	}
	return Commands
}

// AddWork notes a command that the driver has accepted, and its event if it has one.
func (n *Notes) AddWork(work Work, event Handle) {
	if work&HostAccess != 0 {
		n.hostAccess.Store(true)
	}
	if event == 0 || n.Properties.Load()&opencl.QueueOutOfOrder != 0 {
		event = QueueBusy
	}
	n.last.Store(uintptr(event))
}

// TakeWork goes before a call that finishes the queue. If the call fails, give the result back to AddWork.
func (n *Notes) TakeWork() Work {
	work := n.Work()
	n.last.Store(QueueIdle)
	n.hostAccess.Store(false)
	return work
}

// LastEvent gives the event whose end will leave the queue idle, or zero.
func (n *Notes) LastEvent() Handle {
	if last := n.last.Load(); last > QueueBusy {
		return Handle(last)
	}
	return 0
}

// EndsTransfer reports whether an object is the event after which its queue no longer uses the program's memory.
func (r *Registry) EndsTransfer(o *Object) bool {
	return o.isCommand() && o.parent.Notes().hostAccess.Load() && o.parent.Notes().LastEvent() == r.Handle(o)
}

// NoteEnded is for an event that is known to have ended. If it was the last on its queue, the queue is idle.
func (r *Registry) NoteEnded(event *Object) {
	if queue := event.parent; queue.kind == Queue && queue.Notes().last.CompareAndSwap(uintptr(r.Handle(event)), QueueIdle) {
		queue.Notes().hostAccess.Store(false)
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
