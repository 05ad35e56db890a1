package registry

import "slices"

// enrolLocked lists an object with its context, so that one context's graph can be found without reading every other's.
func (r *Registry) enrolLocked(o *Object) {
	context := o.Context()
	if context == nil {
		return
	}
	d := context.ensureDetails()
	if len(d.members) == cap(d.members) {
		d.members = slices.DeleteFunc(d.members, func(serial uint32) bool { return r.memberLocked(context, serial) == nil })
		d.members = slices.Grow(d.members, len(d.members)/4)
	}
	d.members = append(d.members, uint32(serialOf(o.state.Load())))
}

func (r *Registry) memberLocked(context *Object, serial uint32) *Object {
	if o := r.peek(uint64(serial)); o != nil && o.notDead(uint64(serial)) && o.Context() == context {
		return o
	}
	return nil
}

// SnapshotOf is Snapshot for some sub-devices and contexts, with all that is in those.
func (r *Registry) SnapshotOf(roots ...Handle) (nodes []Node) {
	revived, records := r.archiveNodes()
	chosen := map[Handle]bool{}
	for _, root := range roots {
		chosen[root] = true
	}
	serials := r.serialsUnder(chosen)
	slices.Sort(serials)
	nodes = make([]Node, 0, len(serials))
	for some := range slices.Chunk(slices.Compact(serials), stretch) {
		r.mu.Lock()
		for _, serial := range some {
			if o := r.peek(uint64(serial)); o != nil && o.notDead(uint64(serial)) {
				nodes = append(nodes, Node{})
				r.copyTo(&nodes[len(nodes)-1], o, records)
			}
		}
		r.mu.Unlock()
	}
	// A listed number may have come round again.
	return slices.DeleteFunc(append(nodes, revived...), func(node Node) bool { return !chosen[node.Context] && !chosen[node.Handle] })
}

// serialsUnder includes some that are dead or belong elsewhere.
func (r *Registry) serialsUnder(roots map[Handle]bool) (serials []uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for root := range roots {
		if !r.Alive(root) {
			continue
		}
		serials = append(serials, uint32(r.serial(root)))
		if d := r.Marked(root).details.Load(); d != nil {
			serials = append(serials, d.members...)
		}
	}
	for c := r.callers.Load(); c != nil; c = c.older {
		for o := range c.survivorsLocked {
			if context := o.Context(); context != nil && roots[r.Handle(context)] {
				serials = append(serials, uint32(serialOf(o.state.Load())))
			}
		}
	}
	return serials
}
