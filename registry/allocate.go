package registry

import (
	"unsafe"
)

const (
	batchSize = 64
	chunkSize = 1024
)

// directory finds an object by the low bits of its serial number. There are no collisions: a serial number whose slot
// is taken is skipped. Readers check the object's own serial number, so an outdated directory can only miss.
type directory struct {
	slots *ref   `edge:"slots"`
	mask  uint64 `edge:"mask"`
}

func newDirectory(size uint64) *directory {
	return &directory{slots: &make([]ref, size)[0], mask: size - 1}
}

func (d *directory) size() uint64 { return d.mask + 1 }

func (d *directory) at(serial uint64) *ref {
	return (*ref)(unsafe.Add(unsafe.Pointer(d.slots), uintptr(serial&d.mask)*unsafe.Sizeof(ref{})))
}

// allocator hands out objects and serial numbers. It never lets go of an object or a directory, because the edge
// reads them without telling the garbage collector.
type allocator struct {
	serials    uint64 // the present range
	cursor     uint64 // the next serial number to try
	taken      uint64 // slots of the directory
	chunks     [][]Object
	chunk      []Object // what is left of the last
	free       []ref
	remembered []ref // a ring of dead objects, still in the directory
	oldest     int   // in that ring
	outgrown   []*directory
}

// reservation is an object that was put in the directory for a Caller to create.
type reservation struct {
	object ref
	serial uint64
}

// refill takes a Caller's dead objects, and gives it a batch of reservations.
func (r *Registry) refill(c *Caller) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.takeBuriedLocked(c)
	if err := r.makeRoomLocked(); err != nil {
		return err
	}
	r.ageBatchLocked(c)
	d, highest := r.directory.Load(), uint64(0)
	for i := range c.batch {
		r.advanceLocked(d)
		o := r.objectLocked()
		storeRelease(&o.state, r.cursor<<serialShift|deadBit|unbornBit)
		if o.details.Load() != nil {
			o.details.Store(nil)
		}
		c.batch[i] = reservation{refTo(o), r.cursor}
		d.at(r.cursor).store(o)
		highest = max(highest, r.cursor)
	}
	r.cursor = (r.cursor + 1) & (r.serials - 1)
	r.taken += batchSize
	if r.options.Reach != nil {
		if err := r.options.Reach(r.handle(highest)); err != nil {
			for _, unused := range c.batch {
				r.forgetLocked(unused.object)
			}
			clear(c.batch[:])
			return err
		}
	}
	r.issued.Store(max(r.issued.Load(), highest+1))
	c.reserved = batchSize
	return nil
}

// advanceLocked moves the cursor to a serial number that no object and no record has.
func (r *Registry) advanceLocked(d *directory) {
	for skipped := uint64(0); ; {
		stride := uint64(1)
		if d.at(r.cursor).load() == nil {
			if r.cursor >= r.issued.Load() {
				return
			}
			if _, archived := r.pages.find(uint32(r.cursor)); !archived {
				return
			}
			// Records come in runs of millions, so the stride grows. It stays odd, to reach every number in the end.
			stride = skipped/8 | 1
			skipped = (skipped + stride) & (r.serials - 1)
		}
		r.cursor = (r.cursor + stride) & (r.serials - 1)
	}
}

func (r *Registry) takeBuried(c *Caller) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.takeBuriedLocked(c)
}

func (r *Registry) takeBuriedLocked(c *Caller) {
	for _, o := range c.buried[:c.burials] {
		if len(r.remembered) < r.options.Remembered {
			r.remembered = append(r.remembered, o)
			continue
		}
		r.forgetLocked(r.remembered[r.oldest])
		r.remembered[r.oldest] = o
		if r.oldest++; r.oldest == len(r.remembered) {
			r.oldest = 0
		}
	}
	c.burials = 0
}

func (r *Registry) forgetLocked(o ref) {
	r.directory.Load().at(serialOf(o.object().state.Load())).store(nil)
	r.taken--
	r.free = append(r.free, o)
}

func (r *Registry) objectLocked() *Object {
	if last := len(r.free) - 1; last >= 0 {
		o := r.free[last]
		r.free = r.free[:last]
		return o.object()
	}
	if len(r.chunk) == 0 {
		r.chunk = make([]Object, chunkSize)
		r.chunks = append(r.chunks, r.chunk)
	}
	o := &r.chunk[0]
	r.chunk = r.chunk[1:]
	return o
}

// makeRoomLocked keeps the directory at most half full, which bounds how many serial numbers are skipped.
func (r *Registry) makeRoomLocked() error {
	// Records take serial numbers too, and few may be skipped if none is to repeat soon.
	for r.pages.count > r.serials/16 && r.serials < r.options.MaxRange {
		r.serials *= 2
	}
	if r.pages.count > r.serials/4 {
		return ErrFull
	}
	old := r.directory.Load()
	size := old.size()
	for size < 2*(r.taken+batchSize) {
		size *= 2
	}
	if size == old.size() {
		return nil
	}
	if size > r.options.MaxRange {
		return ErrFull
	}
	r.serials = max(r.serials, size)
	grown := newDirectory(size)
	for slot := range old.size() {
		if o := old.at(slot).load(); o != nil {
			grown.at(serialOf(o.state.Load())).store(o)
		}
	}
	r.directory.Store(grown)
	r.outgrown = append(r.outgrown, old)
	return nil
}
