package registry

import "sync/atomic"

// The quick calls are the commonest changes to the graph, for a thread that has no goroutine: they allocate nothing,
// write no pointer, never wait and cannot panic. One that reports false has changed nothing.

// CreateQuickly is Create for an object that needs no notes, and has only a Parent, which is not Permanent.
func (c *Caller) CreateQuickly(spec *Spec) (Handle, bool) {
	if c.reserved == 0 || !spec.Parent.holdIfAlive(serialOf(spec.Parent.state.Load())) {
		return 0, false
	}
	return c.bear(c.conceive(spec, spec.Parent)), true
}

// CountQuickly retains or releases an object that is owned both before and after.
func (c *Caller) CountQuickly(h Handle, want Kinds, change int32) (done bool) {
	o, serial, top := c.registry.peek(c.registry.serial(h)), c.registry.serial(h), c.top.Load()
	if o == nil || top >= MarkCapacity {
		return false
	}
	storeRelease(&c.marks[top], uint64(h))
	c.top.Store(top + 1)
	if isAlive(o.state.Load(), serial) {
		c.share(o)
		for !done && isAlive(o.state.Load(), serial) && want.Has(o.edgeKind) {
			count := o.Count()
			if count == 0 || count+uint32(change) == 0 {
				break
			}
			done = Permanent.Has(o.kind) || atomic.CompareAndSwapUint32(&o.count, count, count+uint32(change))
		}
	}
	c.top.Store(top)
	return done
}

// EndQuickly is the last release of an object that nothing else needs, and whose parent outlives it. The remains
// are the caller's to give back.
func (c *Caller) EndQuickly(h Handle, want Kinds, remains *Remains) bool {
	o, sole := c.registry.peek(c.registry.serial(h)), c.registry.serial(h)<<serialShift|1
	if o == nil || !isAlive(o.state.Load(), c.registry.serial(h)) || o.Count() != 1 || c.burials >= uint(len(c.buried)) ||
		!o.state.CompareAndSwap(sole, sole-1) {
		return false
	}
	// The marks come first: a quick retain that has left none has already changed the count.
	if c.markerOf(o) != nil || o.Count() != 1 || !want.Has(o.edgeKind) || o.details.Load() != nil || o.parent == nil || c.registry.EndsTransfer(o) ||
		!o.parent.DropUnlessLast() {
		storeRelease(&o.state, sole)
		return false
	}
	*remains = o.remains()
	c.lay(o)
	return true
}
