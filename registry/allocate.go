package registry

import (
	"sync/atomic"
	"unsafe"
)

const (
	batchSize = 64
	chunkSize = 1024
)

// directory finds an object by the low bits of its serial number. There are no collisions: a serial number whose slot
// is taken is skipped. Readers check the object's own serial number, so an outdated directory can only miss.
type directory struct {
	slots *atomic.Pointer[Object] `edge:"slots"`
	mask  uint64                  `edge:"mask"`
	// serials has the number that each taken slot was reserved for. The registry's lock guards it.
	serials []uint32
}

func newDirectory(size uint64) *directory {
	return &directory{slots: &make([]atomic.Pointer[Object], size)[0], mask: size - 1, serials: make([]uint32, size)}
}

func (d *directory) size() uint64 { return d.mask + 1 }

func (d *directory) at(serial uint64) *atomic.Pointer[Object] {
	return &unsafe.Slice(d.slots, d.size())[serial&d.mask]
}

func (d *directory) put(serial uint64, o *Object) {
	d.serials[serial&d.mask] = uint32(serial)
	d.at(serial).Store(o)
}

// allocator hands out objects and serial numbers. It never lets go of an object or a directory, because the edge
// reads them without telling the garbage collector.
type allocator struct {
	serials    uint64 // the present range
	cursor     uint64 // the next serial number to try
	taken      uint64 // slots of the directory
	chunk      []Object
	free       []*Object
	remembered []*Object // a ring of dead objects, still in the directory
	oldest     int       // in that ring
	outgrown   []*directory
}

// reservation is an object that is in the directory and not yet born.
type reservation struct {
	object *Object
	serial uint64
}

// exchange takes a Caller's dead objects, and gives it a batch of reservations if it has none.
func (r *Registry) exchange(c *Caller, refill bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, o := range c.buried {
		r.rememberLocked(o)
	}
	c.buried = c.buried[:0]
	if !refill {
		return nil
	}
	if err := r.makeRoomLocked(); err != nil {
		return err
	}
	r.ageBatchLocked(c)
	d, highest := r.directory.Load(), uint64(0)
	for i := range c.batch {
		r.advanceLocked(d)
		o := r.objectLocked()
		if serialOf(o.state.Load()) == r.cursor {
			o.state.Store(unborn)
		}
		c.batch[i] = reservation{o, r.cursor}
		d.put(r.cursor, o)
		highest = max(highest, r.cursor)
	}
	r.cursor = (r.cursor + 1) & (r.serials - 1)
	r.taken += batchSize
	if r.options.Reach != nil {
		if err := r.options.Reach(r.handle(highest)); err != nil {
			for _, unused := range c.batch {
				r.forgetLocked(unused.serial, unused.object)
			}
			clear(c.batch[:])
			return err
		}
	}
	r.issued.Store(max(r.issued.Load(), highest+1))
	c.reserved = c.batch[:]
	return nil
}

// advanceLocked moves the cursor to a serial number that no object and no record has.
func (r *Registry) advanceLocked(d *directory) {
	for skipped := uint64(0); ; {
		stride := uint64(1)
		if d.at(r.cursor).Load() == nil {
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

func (r *Registry) rememberLocked(o *Object) {
	if len(r.remembered) < r.options.Remembered {
		r.remembered = append(r.remembered, o)
		return
	}
	forgotten := r.remembered[r.oldest]
	r.remembered[r.oldest] = o
	if r.oldest++; r.oldest == len(r.remembered) {
		r.oldest = 0
	}
	r.forgetLocked(serialOf(forgotten.state.Load()), forgotten)
}

func (r *Registry) forgetLocked(serial uint64, o *Object) {
	r.directory.Load().at(serial).Store(nil)
	r.taken--
	r.free = append(r.free, o)
}

func (r *Registry) objectLocked() *Object {
	if last := len(r.free) - 1; last >= 0 {
		o := r.free[last]
		r.free = r.free[:last]
		return o
	}
	if len(r.chunk) == 0 {
		r.chunk = make([]Object, chunkSize)
	}
	o := &r.chunk[0]
	r.chunk = r.chunk[1:]
	o.state.Store(unborn)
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
	for slot, serial := range old.serials {
		if o := old.at(uint64(slot)).Load(); o != nil {
			grown.put(uint64(serial), o)
		}
	}
	r.directory.Store(grown)
	old.serials = nil
	r.outgrown = append(r.outgrown, old)
	return nil
}
