package registry

import "slices"

// Objects are noticed when the batch that they were made in runs out, so one that is released promptly costs nothing.

func (r *Registry) ageBatchLocked(c *Caller) {
	for o := range c.survivorsLocked {
		if r.enrolLocked(o); r.options.Young > 0 && o.isCommand() {
			r.ageLocked(c, r.Handle(o))
		}
	}
}

// survivorsLocked yields the objects of the Caller's batch that are alive.
func (c *Caller) survivorsLocked(yield func(*Object) bool) {
	for _, made := range c.batch {
		if o := made.object.object(); o == nil || o.notDead(made.serial) && !yield(o) {
			return
		}
	}
}

// notDead is isAlive, but also for an object whose fate is being decided.
func (o *Object) notDead(serial uint64) bool {
	state := o.state.Load()
	return serialOf(state) == serial && holdsOf(state) >= 0
}

func (o *Object) isCommand() bool { return o.kind == Event && o.parent.kind == Queue }

func (r *Registry) ageLocked(c *Caller, h Handle) {
	r.aging = append(r.aging, h)
	c.overdue = len(r.aging) >= r.options.Young+batchSize
}

// Overdue reports whether this Caller has lately pushed events into old age.
func (c *Caller) Overdue() bool { return c.overdue }

// TakeNoOld leaves the overdue events to another Caller.
func (c *Caller) TakeNoOld() { c.overdue = false }

// TakeOld appends the handles of old events, some of which may be dead. Requeue those that must wait. It takes two
// batches at most, so that a backlog shrinks and no call is held up for long.
func (c *Caller) TakeOld(to []Handle) []Handle {
	r := c.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	count := min(max(0, len(r.aging)-r.options.Young), 2*batchSize)
	to, r.aging, c.overdue = append(to, r.aging[:count]...), r.aging[count:], false
	return to
}

// Requeue makes events young again.
func (r *Registry) Requeue(events []Handle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.aging = append(r.aging, events...)
}

// Unpacked lists the events that could be reclaimed now or later, of any age, roughly oldest first.
func (r *Registry) Unpacked() []Handle {
	r.archive.mu.Lock()
	defer r.archive.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	// An event is listed again each time it is revived.
	listed := map[Handle]bool{}
	r.aging = slices.DeleteFunc(r.aging, func(h Handle) bool {
		if r.Alive(h) {
			return false
		}
		if listed[h] || r.archive.revived[uint32(r.serial(h))] == nil {
			return true
		}
		listed[h] = true
		return false
	})
	events := slices.Clone(r.aging)
	for c := r.callers.Load(); c != nil; c = c.older {
		for o := range c.survivorsLocked {
			if o.isCommand() {
				events = append(events, r.Handle(o))
			}
		}
	}
	return events
}

// HoldUnpacked is Hold for one of those events. It gives nil for one that is dead or only a record.
func (c *Caller) HoldUnpacked(h Handle) *Object {
	r := c.registry
	serial := r.serial(h)
	o := r.tryHold(serial)
	if o == nil {
		r.archive.mu.Lock()
		o = r.archive.revived[uint32(serial)]
		r.archive.mu.Unlock()
		if o == nil || !o.tryHold(serial) {
			return nil
		}
	}
	if o.kind != Event { // its serial number has come round again
		c.Drop(o)
		return nil
	}
	return o
}

// Alive reports whether a handle's object is in the directory and not dead.
func (r *Registry) Alive(h Handle) bool {
	o := r.peek(r.serial(h))
	return o != nil && o.notDead(r.serial(h))
}

// Owned reports whether the program has yet to release an object, which may be a reclaimed event.
func (r *Registry) Owned(h Handle) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Alive(h) {
		return r.Marked(h).Count() > 0
	}
	_, found := r.pages.find(uint32(r.serial(h)))
	return found
}
