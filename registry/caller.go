package registry

import "sync/atomic"

// MarkCapacity is how many handles the calls in flight on one thread can mark. A call that needs more takes holds.
const MarkCapacity = 128

// Caller is one thread's way into the registry. Only that thread may use it.
//
// A mark says that a call in flight is using a handle. It is cheaper than a hold, as it writes no shared memory: the
// thread stores the mark, fences, and only then checks that the object is alive.
type Caller struct {
	id uint32 `edge:"id"`
	// depth counts the calls in flight: a callback can make one inside another.
	depth atomic.Uint32 `edge:"depth"`
	top   atomic.Uint32 `edge:"top"`
	// sweepWanted asks the thread to Sweep when its call ends.
	sweepWanted atomic.Uint32 `edge:"sweep_wanted"`
	// vacant is set when the thread ends. The next thread to Join takes its place, so ending needs no lock.
	vacant atomic.Uint32               `edge:"vacant"`
	marks  [MarkCapacity]atomic.Uint64 `edge:"marks"`

	// Local is for whoever uses the Caller. It stays when the Caller passes to another thread.
	Local any

	registry *Registry
	older    *Caller
	batch    [batchSize]reservation
	reserved uint // how many at the end of batch are unused
	buried   [2 * batchSize]ref
	burials  uint
	dropping []*Object
	remains  []Remains
	emptied  []Handle // anchors whose last record has died
	records  []record
	overdue  bool
}

// Join gives a Caller to the calling thread or goroutine.
func (r *Registry) Join() *Caller {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := uint32(1)
	for c := r.callers.Load(); c != nil; c, id = c.older, id+1 {
		if c.vacant.Load() != 0 {
			c.vacant.Store(0)
			return c
		}
	}
	c := &Caller{id: id, registry: r, older: r.callers.Load()}
	r.callers.Store(c)
	return c
}

// Leave gives the Caller back.
func (c *Caller) Leave() { c.vacant.Store(1) }

// Depth gives the number of calls in flight on the thread.
func (c *Caller) Depth() int { return int(c.depth.Load()) }

// Mark marks a held object, as the edge does, until the thread unmarks it. It reports whether there was room.
func (c *Caller) Mark(o *Object) bool {
	top := c.top.Load()
	if top >= MarkCapacity {
		return false
	}
	storeRelease(&c.marks[top], uint64(c.registry.Handle(o)))
	c.top.Store(top + 1)
	c.share(o)
	return true
}

// share makes whoever lets a marked object go look at this thread's marks.
func (c *Caller) share(o *Object) {
	if user := atomic.LoadUint32(&o.user); user != c.id && user != sharedUse {
		atomic.StoreUint32(&o.user, sharedUse)
	}
}

// Unmark removes the newest mark.
func (c *Caller) Unmark() { c.top.Store(c.top.Load() - 1) }

func (c *Caller) hasMarked(h Handle) bool {
	for i := range min(c.top.Load(), MarkCapacity) {
		if Handle(c.marks[i].Load()) == h {
			return true
		}
	}
	return false
}

// markerOf finds a thread with a call in flight that uses an object.
func (c *Caller) markerOf(o *Object) *Caller {
	h := c.registry.Handle(o)
	if atomic.LoadUint32(&o.user) == c.id {
		if c.hasMarked(h) {
			return c
		}
		return nil
	}
	for other := c.registry.callers.Load(); other != nil; other = other.older {
		if other.hasMarked(h) {
			return other
		}
	}
	return nil
}

// InUse reports whether a call in flight on another thread uses anything in a context.
func (c *Caller) InUse(context *Object) bool {
	for other := c.registry.callers.Load(); other != nil; other = other.older {
		for i := range other.top.Load() {
			o, err := c.Hold(Handle(other.marks[i].Load()), AnyKind)
			if err != nil {
				continue
			}
			found := o.Context() == context
			c.Drop(o)
			if found {
				return true
			}
		}
	}
	return false
}

// CallsInFlight counts the calls in flight on all threads.
func (r *Registry) CallsInFlight() (calls int) {
	for c := r.callers.Load(); c != nil; c = c.older {
		calls += c.Depth()
	}
	return calls
}

// RequestSweeps asks every thread to Sweep when its call ends.
func (r *Registry) RequestSweeps() {
	for c := r.callers.Load(); c != nil; c = c.older {
		c.sweepWanted.Store(1)
	}
}
