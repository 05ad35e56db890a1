package registry

import (
	"maps"
	"slices"
)

// Node is a copy of one live object and its edges.
type Node struct {
	Description
	// Parent is what the object was made from, and Others what else it holds. Context is zero for a device.
	Parent, Context Handle
	Others          []Handle
	Size            uint64
	// Records is how many reclaimed events the node stands for, besides those that are nodes of their own.
	Records   int
	Count     uint32
	Work      Work
	LastEvent Handle
	Vendor    Vendor
	Traits    Traits
}

// Snapshot copies the graph, less platforms and root devices, in an order that depends only on the calls made so far.
// While other threads are at work, a node may name a parent that is missing.
func (r *Registry) Snapshot() []Node {
	a := &r.archive
	a.mu.Lock()
	defer a.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	records := map[Handle]int{}
	for _, s := range a.shapes {
		records[s.anchor] = s.records
	}
	nodes := make([]Node, 0, r.taken)
	for _, serial := range slices.Sorted(maps.Keys(a.revived)) {
		nodes = append(nodes, r.node(a.revived[serial]))
		records[a.shapes[a.revived[serial].details.Load().revival.shape].anchor]--
	}
	for o := range r.liveLocked {
		if !Permanent.Has(o.kind) {
			node := r.node(o)
			if o.kind == Records {
				node.Records = records[node.Handle]
			}
			nodes = append(nodes, node)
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
	node := Node{Description: r.Describe(o), Vendor: o.vendor, Size: o.size, Count: o.Count(), Traits: o.traits}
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
		node.Work, node.LastEvent = o.Notes().Work(), o.Notes().LastEvent()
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
