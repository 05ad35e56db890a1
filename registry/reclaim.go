package registry

import (
	"sync"

	"oclproxy.example/oclproxy/internal/opencl"
)

// Times are an event's five profiling values, from CL_PROFILING_COMMAND_QUEUED on.
type Times [5]uint64

// Facts are all that there is to say about a finished event.
type Facts struct {
	Queue, Context Handle
	Command        uint32
	// Statuses has the driver's answer to the request for each of Times.
	Statuses [5]opencl.Status
	Times    Times
}

// shapeKey is what many reclaimed events have in common. Its Times are zero.
type shapeKey struct {
	Facts
	madeBy  opencl.Function
	runtime Runtime
	made    Stack
}

type shape struct {
	shapeKey
	// anchor is the node that stands for the shape's records in the graph, and holds their queue. The records count
	// only while it is owned. It is zero for a shape that is not in use.
	anchor  Handle
	records int
}

// archive keeps reclaimed events. An event in use is revived as an Object outside the directory, so that it has
// holds and a count like any other, until it dies or is packed again.
type archive struct {
	mu      sync.Mutex // guards the rest. It comes before the registry's lock, and nothing is dropped under it.
	shapes  []shape    `edge:"shapes"`
	unused  []uint32   // indexes of shapes
	byKey   map[shapeKey]uint32
	revived map[uint32]*Object
	total   uint64 `edge:"total"`
}

// revival is the part of an Object that only a revived event has.
type revival struct {
	facts Facts
	shape uint32
}

// Facts gives what is known of a Reclaimed event.
func (o *Object) Facts() *Facts { return &o.details.Load().revival.facts }

// EverReclaimed counts the events that have been taken from the drivers.
func (r *Registry) EverReclaimed() uint64 {
	r.archive.mu.Lock()
	defer r.archive.mu.Unlock()
	return r.archive.total
}

// Finished is an event that a Caller holds and that is ready to be reclaimed.
type Finished struct {
	Event *Object
	// Facts needs no Queue or Context, and is not read for an event that is Reclaimed already.
	Facts Facts
}

// Archive turns events into records and ends the Caller's holds on them. The driver's events become Remains. It gives
// back the handles of those that it could not take.
func (c *Caller) Archive(events []Finished) (busy []Handle) {
	r := c.registry
	r.archive.mu.Lock()
	c.records = c.records[:0]
	taken := make([]bool, len(events))
	for i := range events {
		taken[i] = c.seize(events[i].Event) && c.recordLocked(&events[i])
	}
	r.mu.Lock()
	r.pages.put(c.records)
	r.mu.Unlock()
	r.archive.mu.Unlock()

	// Other threads wait for a seized event, so all are settled before anything is dropped.
	dropped := make([]*Object, len(events))
	for i, event := range events {
		o := event.Event
		if dropped[i] = o; !taken[i] {
			busy = append(busy, r.Handle(o))
			continue
		}
		dropped[i] = o.parent
		c.entomb(o)
	}
	for _, o := range dropped {
		c.Drop(o)
	}
	return busy
}

// seize takes both holds of an owned event that nothing else is using.
func (c *Caller) seize(o *Object) bool {
	state := o.state.Load()
	if holdsOf(state) != 2 || !o.state.CompareAndSwap(state, state-2) {
		return false
	}
	if o.Count() > 0 && c.markerOf(o) == nil {
		return true
	}
	o.state.Add(2)
	return false
}

// recordLocked makes the record for a seized event, or gives the event its holds back.
func (c *Caller) recordLocked(event *Finished) bool {
	a, o := &c.registry.archive, event.Event
	made := record{serial: uint32(serialOf(o.state.Load())), count: o.Count(), label: o.label(), times: event.Facts.Times}
	if o.Is(Reclaimed) {
		made.shape, made.times = o.details.Load().revival.shape, o.Facts().Times
		delete(a.revived, made.serial)
	} else {
		var err error
		if made.shape, err = c.shapeLocked(o, event.Facts); err != nil {
			o.state.Add(2)
			return false
		}
		a.shapes[made.shape].records++
		a.total++
	}
	c.records = append(c.records, made)
	return true
}

func (c *Caller) shapeLocked(event *Object, facts Facts) (uint32, error) {
	r, a := c.registry, &c.registry.archive
	facts.Queue, facts.Context, facts.Times = r.Handle(event.parent), r.Handle(event.Context()), Times{}
	key := shapeKey{facts, event.madeBy, event.runtime, loadStack(&event.made)}
	if index, known := a.byKey[key]; known {
		return index, nil
	}
	anchor, err := c.Create(&Spec{Kind: Records, Runtime: key.runtime, MadeBy: key.madeBy, Made: key.made, Parent: event.parent})
	if err != nil {
		return 0, err
	}
	index := uint32(len(a.shapes))
	if last := len(a.unused) - 1; last >= 0 {
		index, a.unused = a.unused[last], a.unused[:last]
	} else {
		a.shapes = append(a.shapes, shape{})
	}
	a.shapes[index], a.byKey[key] = shape{shapeKey: key, anchor: anchor}, index
	return index, nil
}

// revive gives a reclaimed event as an Object with one hold for the Caller, or nil if there is none.
func (c *Caller) revive(serial uint64) *Object {
	for {
		o, isNew, spare := c.findOrRevive(uint32(serial))
		if spare != nil {
			c.Drop(spare)
		}
		if o == nil || isNew || o.tryHold(serial) {
			return o
		}
	}
}

func (c *Caller) findOrRevive(serial uint32) (o *Object, isNew bool, spare *Object) {
	r, a := c.registry, &c.registry.archive
	a.mu.Lock()
	defer a.mu.Unlock()
	if o := a.revived[serial]; o != nil {
		return o, false, nil
	}
	r.mu.Lock()
	found, exists := r.pages.find(serial)
	r.mu.Unlock()
	if !exists {
		return nil, false, nil
	}
	s := &a.shapes[found.shape]
	anchor := r.tryHold(r.serial(s.anchor))
	if anchor == nil || anchor.Count() == 0 {
		return nil, false, anchor
	}
	o = &Object{
		kind: Event, traits: Reclaimed | anchor.traits&Inherited, runtime: s.runtime, madeBy: s.madeBy,
		made: s.made, parent: anchor, count: found.count,
	}
	d := &details{label: found.label, revival: &revival{s.Facts, found.shape}}
	d.revival.facts.Times = found.times
	o.details.Store(d)
	o.state.Store(uint64(serial)<<serialShift | 2)
	a.revived[serial] = o
	r.mu.Lock()
	r.ageLocked(c, r.handle(uint64(serial)))
	r.mu.Unlock()
	return o, true, nil
}

// forgetRecord is for a revived event that has died.
func (c *Caller) forgetRecord(o *Object) {
	r, a := c.registry, &c.registry.archive
	serial, index := uint32(serialOf(o.state.Load())), o.details.Load().revival.shape
	a.mu.Lock()
	delete(a.revived, serial)
	r.mu.Lock()
	r.pages.remove(serial, func(found record) bool { return found.serial == serial })
	r.deadRecords = append(r.deadRecords[max(0, len(r.deadRecords)-defaultRemembered):], r.Describe(o))
	r.mu.Unlock()
	anchor := a.lessenLocked(index)
	a.mu.Unlock()
	if anchor != 0 {
		c.emptied = append(c.emptied, anchor)
	}
}

// lessenLocked takes a record from a shape, and gives the shape's anchor if that was the last.
func (a *archive) lessenLocked(index uint32) (anchor Handle) {
	s := &a.shapes[index]
	if s.records--; s.records > 0 {
		return 0
	}
	if current, known := a.byKey[s.shapeKey]; known && current == index {
		delete(a.byKey, s.shapeKey)
	}
	anchor, *s = s.anchor, shape{}
	a.unused = append(a.unused, index)
	return anchor
}

// Purge frees the records that a teardown has ended.
func (r *Registry) Purge() {
	a := &r.archive
	a.mu.Lock()
	defer a.mu.Unlock()
	ended := map[uint32]bool{}
	for index, s := range a.shapes {
		if s.anchor != 0 && !r.Alive(s.anchor) {
			ended[uint32(index)] = true
		}
	}
	unwanted := func(found record) bool {
		if !ended[found.shape] || a.revived[found.serial] != nil {
			return false
		}
		a.lessenLocked(found.shape)
		return true
	}
	// Only the holder of the archive's lock changes pages, so it can read them without the registry's.
	for b := 0; len(ended) > 0 && b < len(r.pages.buckets); b++ {
		for i := len(r.pages.buckets[b]) - 1; i >= 0; i-- {
			r.mu.Lock()
			r.pages.remove(r.pages.buckets[b][i].first, unwanted)
			r.mu.Unlock()
		}
	}
}

// Unanchor lets go of the released queues and contexts that reclaimed events hold, and reports whether there were
// any. The events still answer, but with handles that are dead.
func (c *Caller) Unanchor() bool {
	r, a := c.registry, &c.registry.archive
	var held, replaced []*Object
	a.mu.Lock()
	for i := range a.shapes {
		s := &a.shapes[i]
		anchor := r.tryHold(r.serial(s.anchor))
		if anchor == nil {
			continue
		}
		if held = append(held, anchor); anchor.parent == nil || anchor.parent.Count() > 0 || anchor.Count() == 0 {
			continue
		}
		spec := Spec{Kind: Records, Runtime: s.runtime, MadeBy: s.madeBy, Made: s.made}
		if context := anchor.Context(); context.Count() > 0 {
			spec.Parent = context
		}
		if h, err := c.Create(&spec); err == nil {
			delete(a.byKey, s.shapeKey)
			s.anchor, replaced = h, append(replaced, anchor)
		}
	}
	a.mu.Unlock()
	for _, anchor := range replaced {
		c.Disown(anchor)
	}
	for _, anchor := range held {
		c.Drop(anchor)
	}
	return len(replaced) > 0
}
