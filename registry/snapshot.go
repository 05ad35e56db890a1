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
	History         []Counting
	Vendor          Vendor
	Size            uint64
	// Records is how many reclaimed events the node stands for, besides those that are nodes of their own.
	Records int
	// LastEvent and Work are a queue's.
	LastEvent Handle
	Work      Work
	Count     uint32
	Epoch     uint16
	Traits    Traits
}

// Snapshot copies the graph, less platforms and root devices, in an order that depends only on the calls made so far.
// While other threads are at work, a node may name a parent that is missing.
func (r *Registry) Snapshot() []Node {
	r.mu.Lock()
	expected := int(r.taken) - len(r.remembered)
	r.mu.Unlock()
	nodes := make([]Node, 0, expected)
	r.Visit(func() { nodes = nodes[:0] }, func(node *Node, _ *Description) { nodes = append(nodes, *node) })
	return nodes
}

// Visit shows a Snapshot's nodes one by one, each with its parent or nil. Both functions run under the registry's lock.
// After a restart it shows them all again.
func (r *Registry) Visit(restart func(), visit func(node *Node, parent *Description)) {
	revived, records := r.archiveNodes()
	var node Node
	var parent Description
	r.eachLive(restart, func(o *Object) {
		if Permanent.Has(o.kind) {
			return
		}
		if r.copyTo(&node, o, records); o.parent == nil {
			visit(&node, nil)
			return
		}
		parent = r.Describe(o.parent)
		visit(&node, &parent)
	})
	for i := range revived {
		visit(&revived[i], nil)
	}
}

// archiveNodes gives the revived events, and how many other records each anchor stands for.
func (r *Registry) archiveNodes() (revived []Node, records map[Handle]int) {
	a := &r.archive
	a.mu.Lock()
	defer a.mu.Unlock()
	records = recordsByAnchor(a.shapes)
	for _, serial := range slices.Sorted(maps.Keys(a.revived)) {
		o := a.revived[serial]
		revived = append(revived, r.Node(o))
		records[a.shapes[o.details.Load().revival.shape].anchor]--
	}
	return revived, records
}

// Census counts the live objects of each kind. Reclaimed events count as events.
func (r *Registry) Census() map[Kind]int {
	var counts [len(kindNames)]int
	r.eachLive(func() { clear(counts[:]) }, func(o *Object) { counts[o.kind]++ })
	r.mu.Lock()
	counts[Event] += int(r.pages.count)
	r.mu.Unlock()
	census := map[Kind]int{}
	for kind, count := range counts {
		if count > 0 && !Permanent.Has(Kind(kind)) && Kind(kind) != Records {
			census[Kind(kind)] = count
		}
	}
	return census
}

// stretch is how many objects are read before other threads are let in.
const stretch = 4096

// eachLive visits each live object under the lock, which keeps it from being reused. It lets other threads in between
// stretches, and starts again if the directory has grown.
func (r *Registry) eachLive(restart func(), visit func(*Object)) {
	stretchOf := func(d *directory, from uint64) (current bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.directory.Load() != d {
			return false
		}
		for slot := from; slot < min(from+stretch, d.size()); slot++ {
			if o := r.bornLocked(slot); o != nil && holdsOf(o.state.Load()) >= 0 {
				visit(o)
			}
		}
		return true
	}
	for d, from := r.directory.Load(), uint64(0); from < d.size(); {
		if stretchOf(d, from) {
			from += stretch
		} else {
			restart()
			d, from = r.directory.Load(), 0
		}
	}
}

// Node copies an object.
func (r *Registry) Node(o *Object) (node Node) {
	r.copyTo(&node, o, nil)
	return node
}

func (r *Registry) copyTo(node *Node, o *Object, records map[Handle]int) {
	*node = Node{Description: r.Describe(o), Vendor: o.vendor, Size: o.size, Count: o.Count(), Traits: o.traits, Epoch: o.epoch}
	if o.parent != nil {
		node.Parent = r.Handle(o.parent)
	}
	if context := o.Context(); context != nil {
		node.Context = r.Handle(context)
	}
	if o.kind == Records {
		node.Records = records[node.Handle]
	}
	if o.details.Load() == nil {
		return
	}
	for _, other := range o.Others() {
		node.Others = append(node.Others, r.Handle(other))
	}
	if node.History = o.history(); o.kind == Queue {
		node.Work, node.LastEvent = o.Notes().Work(), o.Notes().LastEvent()
	}
}

// Roots lists the contexts and sub-devices.
func (r *Registry) Roots() (roots []Handle) {
	r.eachLive(func() { roots = nil }, func(o *Object) {
		if o.kind == Context || o.kind == SubDevice {
			roots = append(roots, r.Handle(o))
		}
	})
	return roots
}

// Search goes through every object for the one that the driver knows by this name. It gives zero if there is none.
func (r *Registry) Search(runtime Runtime, vendor Vendor, kinds Kinds) (found Handle) {
	r.eachLive(func() {}, func(o *Object) {
		if o.vendor == vendor && o.runtime == runtime && kinds.Has(o.kind) {
			found = r.Handle(o)
		}
	})
	return found
}
