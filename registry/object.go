package registry

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"oclproxy.example/oclproxy/internal/opencl"
)

// Handle is the value by which the program knows an object.
type Handle uintptr

// Vendor is the value by which the driver knows an object: its own handle, or the address of a mapping or allocation.
type Vendor uintptr

// Runtime numbers a vendor's platform.
type Runtime uint8

// Object is a node of the graph, and one cache line. Its methods are for a Caller that holds it or has marked it.
//
// Fields with an edge tag, here and elsewhere, are read from C: the edge's structs are generated from them.
type Object struct {
	// state has the serial number in its upper half and the number of holds in its lower. The program's references
	// together are one hold. Having both in a word means that a stale handle can never take a hold on a stranger.
	state   atomic.Uint64           `edge:"state"`
	vendor  Vendor                  `edge:"vendor"`
	details atomic.Pointer[details] `edge:"details"`
	parent  *Object                 `edge:"parent"`
	size    uint64                  `edge:"size"`
	// user is the one Caller that has marked this object so far, or sharedUse. It spares a release from reading
	// every thread's marks.
	user uint32 `edge:"user"`
	// count is the program's reference count.
	count  uint32          `edge:"count"`
	madeBy opencl.Function `edge:"made_by"`
	kind   Kind            `edge:"true_kind"`
	// edgeKind is the kind, or None to send every call on the object to the core.
	edgeKind Kind    `edge:"kind"`
	traits   Traits  `edge:"traits"`
	runtime  Runtime `edge:"runtime"`
	epoch    uint16
	made     Stack `edge:"made"`
	released Stack
}

const (
	serialShift = 32
	// deadBit replaces the holds of a dead object. No holds and no deadBit means that its fate is being decided.
	deadBit = 1 << 31
	// unbornBit joins it until a reserved object is created.
	unbornBit = 1
	sharedUse = 0
)

func serialOf(state uint64) uint64 { return state >> serialShift }
func holdsOf(state uint64) int32   { return int32(state) }

// details holds what few objects need.
type details struct {
	Notes   // first, for the edge
	awaited atomic.Bool
	// freed marks an allocation that the program freed while something still used it.
	freed   atomic.Bool
	revival *revival
	// members has the serial numbers of a context's objects, and of some dead ones. The registry's lock guards it.
	members []uint32

	mu      sync.Mutex           // guards the rest
	label   string               `edge:"label"`
	others  map[*Object]struct{} // parents besides Object.parent
	order   []*Object            // the same, oldest first, so that plans are repeatable
	parts   map[Vendor][]Handle  // one address can be mapped many times
	history []Counting           `edge:"history"`
	// launches has the noted arguments of each launch in a command buffer. Those that can change are under their command.
	launches map[Handle][]Handle
}

// Kind gives the object's kind.
func (o *Object) Kind() Kind { return o.kind }

// Vendor gives the driver's name for the object.
func (o *Object) Vendor() Vendor { return o.vendor }

// Runtime gives the platform that the object belongs to.
func (o *Object) Runtime() Runtime { return o.runtime }

// Size is in bytes, where it is known.
func (o *Object) Size() uint64 { return o.size }

// Is reports whether the object has a trait.
func (o *Object) Is(trait Traits) bool { return o.traits&trait != 0 }

// Count gives the program's reference count.
func (o *Object) Count() uint32 { return atomic.LoadUint32(&o.count) }

// Parent gives the object that this one was made from. It is nil for a context.
func (o *Object) Parent() *Object { return o.parent }

// Context gives the context that the object belongs to, or nil.
func (o *Object) Context() *Object {
	for ; o != nil && o.kind != SubDevice; o = o.parent {
		if o.kind == Context {
			return o
		}
	}
	return nil
}

// Ancestor finds the object that the driver knows by this name among an object and those that it holds. Both the
// object and the result may be nil.
func (o *Object) Ancestor(vendor Vendor, kinds Kinds) *Object {
	for ; o != nil; o = o.parent {
		if o.vendor == vendor && kinds.Has(o.kind) {
			return o
		}
		for _, other := range o.Others() {
			if other.vendor == vendor && kinds.Has(other.kind) {
				return other
			}
		}
	}
	return nil
}

// Others lists what the object holds besides its Parent.
func (o *Object) Others() []*Object {
	d := o.details.Load()
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clip(d.order)
}

// Depend makes the object hold one more parent until it dies.
func (o *Object) Depend(parent *Object) {
	if parent == nil || parent == o.parent || Permanent.Has(parent.kind) {
		return
	}
	d := o.ensureDetails()
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, known := d.others[parent]; known {
		return
	}
	if d.others == nil {
		d.others = map[*Object]struct{}{}
	}
	parent.HoldAgain()
	d.others[parent] = struct{}{}
	d.order = append(d.order, parent)
}

// SetLabel names the object in messages and plans.
func (o *Object) SetLabel(label string) {
	d := o.ensureDetails()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.label = label
}

func (o *Object) label() string {
	d := o.details.Load()
	if d == nil {
		return ""
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.label
}

func (o *Object) ensureDetails() *details {
	if o.details.Load() == nil {
		o.details.CompareAndSwap(nil, new(details))
	}
	return o.details.Load()
}

// tryHold takes a hold unless the object with this serial number is dead.
func (o *Object) tryHold(serial uint64) bool {
	for !o.holdIfAlive(serial) {
		if state := o.state.Load(); serialOf(state) != serial || holdsOf(state) < 0 {
			return false
		}
		runtime.Gosched()
	}
	return true
}

// holdIfAlive does not wait for an object whose fate is being decided.
func (o *Object) holdIfAlive(serial uint64) bool {
	for {
		state := o.state.Load()
		if !isAlive(state, serial) || o.state.CompareAndSwap(state, state+1) {
			return isAlive(state, serial)
		}
	}
}

func isAlive(state, serial uint64) bool { return serialOf(state) == serial && holdsOf(state) > 0 }

// HoldAgain takes a hold on an object that a hold or a mark keeps alive already.
func (o *Object) HoldAgain() {
	if !o.tryHold(serialOf(o.state.Load())) {
		panic("registry: an object died while it was in use")
	}
}
