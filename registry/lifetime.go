package registry

import (
	"sync/atomic"

	"oclproxy.example/oclproxy/internal/opencl"
)

// Spec describes an object that the driver has just made.
type Spec struct {
	Kind    Kind
	Traits  Traits
	Runtime Runtime
	MadeBy  opencl.Function
	Vendor  Vendor
	Size    uint64
	Made    Stack
	// Parent and Others are what the new object holds. The Caller must hold them or have marked them.
	Parent *Object
	Others []*Object
	// Arguments is how many a kernel has, and Properties are a queue's.
	Arguments  uint32
	Properties uint64
	// CloneOf is the kernel whose notes a new one starts with, if any.
	CloneOf *Object
}

// Remains is a dead object's reference in the driver, which somebody must give back.
type Remains struct {
	Kind    Kind
	Runtime Runtime
	MadeBy  opencl.Function
	// Work is what a queue may have left unfinished.
	Work   Work
	Vendor Vendor
	// Context is set for a queue and for an allocation.
	Context Vendor
}

// Create adds an object that the program owns once.
func (c *Caller) Create(spec *Spec) (Handle, error) {
	if c.reserved == 0 {
		if err := c.registry.refill(c); err != nil {
			return 0, err
		}
	}
	parent := spec.Parent
	if parent != nil && Permanent.Has(parent.kind) {
		parent = nil
	}
	if parent != nil {
		parent.HoldAgain()
	}
	o := c.conceive(spec, parent)
	for _, other := range spec.Others {
		o.Depend(other)
	}
	switch {
	case spec.Kind == Queue:
		o.ensureDetails().Properties.Store(spec.Properties)
	case spec.Kind == Kernel:
		o.ensureDetails().startKernel(spec)
	case Parts.Has(spec.Kind):
		o.parent.addPart(spec.Vendor, c.registry.Handle(o))
	}
	return c.bear(o), nil
}

// conceive fills in the next reserved object. The parent has a hold for it already.
func (c *Caller) conceive(spec *Spec, parent *Object) *Object {
	o := c.batch[(batchSize-c.reserved)%batchSize].object.object()
	c.reserved--
	o.edgeKind, o.made, o.released, o.epoch = spec.Kind, spec.Made, 0, uint16(c.registry.epoch.Load())
	if spec.Kind == UserEvent {
		o.edgeKind = None // the core must see which ones commands wait for
	}
	o.kind, o.traits, o.runtime, o.madeBy = spec.Kind, spec.Traits, spec.Runtime, spec.MadeBy
	o.vendor, o.size, o.count, o.user = spec.Vendor, spec.Size, 1, c.id
	o.setParent(parent)
	return o
}

// bear makes an object alive, with the program's hold.
func (c *Caller) bear(o *Object) Handle {
	serial := serialOf(o.state.Load())
	storeRelease(&o.state, serial<<serialShift|1)
	return c.registry.handle(serial)
}

// Hold keeps an object of one of the given kinds alive until Drop. Its error is a *Fault.
func (c *Caller) Hold(h Handle, want Kinds) (*Object, error) {
	o := c.registry.tryHold(c.registry.serial(h))
	if o == nil && c.registry.Issued(h) {
		o = c.revive(c.registry.serial(h))
	}
	if o == nil {
		return nil, c.registry.missing(h, want)
	}
	if !want.Has(o.kind) {
		fault := &Fault{Problem: WrongKind, Want: want, Object: c.registry.Describe(o)}
		c.Drop(o)
		return nil, fault
	}
	return o, nil
}

// tryHold holds an object that is in the directory and alive, or gives nil.
func (r *Registry) tryHold(serial uint64) *Object {
	if o := r.peek(serial); o != nil && o.tryHold(serial) {
		return o
	}
	return nil
}

// Retain adds one to the program's count of an owned or held object.
func (c *Caller) Retain(o *Object) {
	if Permanent.Has(o.kind) {
		return
	}
	// The hold comes first, so that a racing release never drops one that is not there yet.
	o.HoldAgain()
	if atomic.AddUint32(&o.count, 1) > 1 {
		c.Drop(o)
	}
}

// Release takes one from the program's count of an object that the Caller holds. Its error is a *Fault.
func (c *Caller) Release(o *Object) error {
	for !Permanent.Has(o.kind) {
		count := o.Count()
		if count == 0 {
			return &Fault{Problem: ExtraRelease, Object: c.registry.Describe(o)}
		}
		if atomic.CompareAndSwapUint32(&o.count, count, count-1) {
			if count == 1 {
				c.giveUp(o)
			}
			break
		}
	}
	return nil
}

// Disown takes away all the program's references to an object that the Caller holds, and reports whether it had any.
func (c *Caller) Disown(o *Object) bool {
	if Permanent.Has(o.kind) || atomic.SwapUint32(&o.count, 0) == 0 {
		return false
	}
	c.giveUp(o)
	return true
}

// giveUp drops the program's hold, which cannot be the last.
func (c *Caller) giveUp(o *Object) {
	if d := o.details.Load(); d != nil {
		for _, part := range d.takeParts() {
			c.DisownHandle(part)
		}
	}
	o.state.Add(^uint64(0))
}

// DisownHandle is Disown for an object that may be dead.
func (c *Caller) DisownHandle(h Handle) {
	if o, err := c.Hold(h, AnyKind); err == nil {
		c.Disown(o)
		c.Drop(o)
	}
}

// SetAwaited says whether commands wait for a user event that the Caller holds. While they do it stays alive, even if
// the program releases it, so that teardown can fail it.
func (c *Caller) SetAwaited(o *Object, awaited bool) {
	if awaited {
		o.HoldAgain()
		c.registry.awaited.Add(1)
	}
	if o.ensureDetails().awaited.Swap(awaited) {
		c.registry.awaited.Add(-1)
		c.Drop(o)
	}
}

// Awaited reports whether commands wait for a user event.
func (o *Object) Awaited() bool { return o.ensureDetails().awaited.Load() }

// Shared reports whether anything holds an owned object besides the program and one Caller.
func (o *Object) Shared() bool { return holdsOf(o.state.Load()) > 2 }

// FreeAtDeath gives up an allocation that the Caller holds, so that it has Remains when it dies.
func (c *Caller) FreeAtDeath(o *Object) {
	o.ensureDetails().freed.Store(true)
	c.Disown(o)
}

// AnyAwaited reports whether any command waits for a user event.
func (r *Registry) AnyAwaited() bool { return r.awaited.Load() > 0 }

// Drop ends a hold. The object may die of it, and its parents after it: see TakeRemains.
func (c *Caller) Drop(o *Object) {
	for {
		if holdsOf(o.state.Add(^uint64(0))) == 0 && c.bury(o) {
			c.dropping = append(c.dropping, o.Others()...)
			if o.parent != nil {
				o = o.parent
				continue
			}
		}
		last := len(c.dropping) - 1
		if last < 0 {
			break
		}
		o, c.dropping = c.dropping[last], c.dropping[:last]
	}
	if last := len(c.emptied) - 1; last >= 0 {
		anchor := c.emptied[last]
		c.emptied = c.emptied[:last]
		c.DisownHandle(anchor)
	}
}

// DropUnlessLast is Drop for a thread that must not release anything in the driver. It reports whether it dropped.
func (o *Object) DropUnlessLast() bool {
	for {
		state := o.state.Load()
		if holdsOf(state) == 1 {
			return false
		}
		if o.state.CompareAndSwap(state, state-1) {
			return true
		}
	}
}

// bury decides the fate of an object that has no holds. From the moment of its last drop the edge cannot start to use
// it, so any call that is using it has a mark that shows here.
func (c *Caller) bury(o *Object) bool {
	if marker := c.markerOf(o); marker != nil {
		c.registry.deferDeath(o, marker)
		return false
	}
	if o.Is(Reclaimed) {
		c.forgetRecord(o)
	}
	c.entomb(o)
	return true
}

// entomb makes dead an object that has no holds and no marks.
func (c *Caller) entomb(o *Object) {
	if o.Is(Reclaimed) {
		o.state.Add(deadBit)
		return
	}
	remains := o.remains()
	freed := Allocations.Has(o.kind) && o.ensureDetails().freed.Load()
	if o.kind == Queue {
		remains.Work = o.Notes().Work()
	}
	if (o.kind == Queue || freed) && o.parent != nil {
		remains.Context = o.parent.vendor
	}
	if Counted.Has(o.kind) || freed {
		c.remains = append(c.remains, remains)
	}
	if c.burials == uint(len(c.buried)) {
		c.registry.takeBuried(c)
	}
	c.lay(o)
}

// lay makes an object dead, and keeps it for the registry to remember and reuse. There must be room.
func (c *Caller) lay(o *Object) {
	c.buried[c.burials%uint(len(c.buried))] = refTo(o)
	c.burials++
	storeRelease(&o.state, o.state.Load()|deadBit)
}

func (o *Object) remains() Remains {
	return Remains{Kind: o.kind, Runtime: o.runtime, MadeBy: o.madeBy, Vendor: o.vendor}
}

func (r *Registry) deferDeath(o *Object, marker *Caller) {
	o.state.Add(1)
	r.mu.Lock()
	r.deferred = append(r.deferred, o)
	r.mu.Unlock()
	if marker.sweepWanted.Swap(1) == 0 && r.options.Deferred != nil {
		r.options.Deferred()
	}
}

// Sweep lets those objects die that were only waiting for calls which have since ended.
func (c *Caller) Sweep() {
	c.sweepWanted.Store(0)
	r := c.registry
	r.mu.Lock()
	waiting := r.deferred
	r.deferred = nil
	r.mu.Unlock()
	for _, o := range waiting {
		c.Drop(o)
	}
}

// TakeRemains appends what has died through this Caller since it was last asked, children before parents.
func (c *Caller) TakeRemains(to []Remains) []Remains {
	to = append(to, c.remains...)
	c.remains = c.remains[:0]
	return to
}

// CountRemains gives how many there are to take.
func (c *Caller) CountRemains() int { return len(c.remains) }
