package registry

import "slices"

// Inherit makes a registry for a forked child from the memory of its parent's, which no thread will touch again. It
// takes none of that one's locks, since they may have been held at the fork. Handles keep their values.
func Inherit(parent *Registry, options Options) *Registry {
	options.Base, options.MaxRange = parent.base, parent.options.MaxRange
	r := New(options)
	old := parent.directory.Load()
	d := newDirectory(old.size())
	for slot := range old.size() {
		from := old.at(slot).load()
		if from == nil {
			continue
		}
		state := from.state.Load()
		if holdsOf(state) < 0 || serialOf(state)&old.mask != slot {
			continue
		}
		o := r.objectLocked()
		o.kind, o.traits, o.runtime, o.madeBy = from.kind, from.traits, from.runtime, from.madeBy
		o.vendor, o.count = from.vendor, from.count
		if Permanent.Has(o.kind) {
			o.edgeKind = o.kind
		} else {
			o.traits |= Inherited
		}
		if o.kind == Kernel || o.kind == Queue {
			o.ensureDetails()
		}
		o.state.Store(serialOf(state)<<serialShift | 1)
		d.at(serialOf(state)).store(o)
		r.taken++
	}
	r.directory.Store(d)
	r.archive.shapes, r.pages.count = slices.Clone(parent.archive.shapes), parent.pages.count
	for _, bucket := range parent.pages.buckets {
		r.pages.buckets = append(r.pages.buckets, slices.Clone(bucket))
	}
	r.serials, r.cursor = parent.serials, parent.cursor
	r.issued.Store(parent.issued.Load())
	return r
}
