package registry

// Node is a copy of one live object and its edges.
type Node struct {
	Description
	// Parent is what the object was made from, and Others what else it holds. Context is zero for a device.
	Parent, Context Handle
	Others          []Handle
	Size            uint64
	Count           uint32
	Work            Work
	Traits          Traits
}

// Snapshot copies the graph, less platforms and root devices, in an order that depends only on the calls made so far.
// While other threads are at work, a node may name a parent that is missing.
func (r *Registry) Snapshot() []Node {
	r.mu.Lock()
	defer r.mu.Unlock()
	nodes := make([]Node, 0, r.taken)
	for o := range r.liveLocked {
		if !Permanent.Has(o.kind) {
			nodes = append(nodes, r.node(o))
		}
	}
	return nodes
}

func (r *Registry) liveLocked(yield func(*Object) bool) {
	for slot := range r.directory.Load().size() {
		if o := r.bornLocked(slot); o != nil && holdsOf(o.state.Load()) >= 0 && !yield(o) {
			return
		}
	}
}

func (r *Registry) node(o *Object) Node {
	node := Node{Description: r.Describe(o), Size: o.size, Count: o.Count(), Traits: o.traits}
	if o.parent != nil {
		node.Parent = r.Handle(o.parent)
	}
	if context := o.Context(); context != nil {
		node.Context = r.Handle(context)
	}
	for _, other := range o.Others() {
		node.Others = append(node.Others, r.Handle(other))
	}
	if o.kind == Queue {
		node.Work = o.Notes().Work()
	}
	return node
}

// Search goes through every object for the one that the driver knows by this name. It gives zero if there is none.
func (r *Registry) Search(runtime Runtime, vendor Vendor, kinds Kinds) Handle {
	r.mu.Lock()
	defer r.mu.Unlock()
	for o := range r.liveLocked {
		if o.vendor == vendor && o.runtime == runtime && kinds.Has(o.kind) {
			return r.Handle(o)
		}
	}
	return 0
}
