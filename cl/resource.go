package cl

import (
	"cmp"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// Resource is anything of this package's that can be closed. Close does nothing the second time, or for nil.
type Resource interface {
	Close() error
	base() *resource
}

// resource is the part of each object that the program points to. When the program no longer does, its node is closed.
type resource struct {
	node *node
	// parent keeps what the object was made from reachable.
	parent *resource
}

// node says what closes an object. The order of release in the driver is the registry's business.
type node struct {
	handle registry.Handle
	what   string
	serial uint64
	closed atomic.Bool
	// inScope means that a scope will close it, so it is no leak for the program to drop it.
	inScope atomic.Bool
	// finish is what closing does before the object is released. It may be nil.
	finish func() error
	// closer stands in for both that and the release. It may be nil.
	closer func() error

	closing sync.Mutex // held while it is being closed, so that a second Close waits for the first

	mu       sync.Mutex // guards the rest
	owners   []*node
	children map[*node]struct{}
	cleanup  runtime.Cleanup
}

var lastSerial atomic.Uint64

// open makes the resource stand for a new object, which is closed with its parent and with any other owners.
func (r *resource) open(c *call, o *registry.Object, n *node, parent *resource, others ...*resource) error {
	if c.err != nil {
		return c.err
	}
	o.SetMade(currentStack())
	n.handle, n.what = c.Registry.Handle(o), cmp.Or(n.what, o.Kind().String())
	return c.fail(r.attach(n, parent, others...))
}

func (r *resource) attach(n *node, parent *resource, others ...*resource) error {
	n.serial, r.node, r.parent = lastSerial.Add(1), n, parent
	liveObjects.Add(n, 3)
	if parent != nil && parent.node.inScope.Load() {
		n.inScope.Store(true)
	} else {
		n.cleanup = runtime.AddCleanup(r, func(n *node) { go n.collect() }, n)
	}
	for _, owner := range append(others, parent) {
		if owner != nil && !owner.node.own(n) {
			return errors.Join(ErrClosed, n.close())
		}
	}
	return nil
}

// own reports whether the node was still open.
func (n *node) own(child *node) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed.Load() {
		return false
	}
	child.mu.Lock()
	defer child.mu.Unlock()
	if child.closed.Load() {
		return true
	}
	if n.children == nil {
		n.children = map[*node]struct{}{}
	}
	n.children[child], child.owners = struct{}{}, append(child.owners, n)
	return true
}

func (r *resource) isOpen() bool { return r != nil && r.node != nil && !r.node.closed.Load() }

func (r *resource) close() error {
	if r == nil || r.node == nil {
		return nil
	}
	defer runtime.KeepAlive(r)
	return r.node.close()
}

func (n *node) close() error {
	n.closing.Lock()
	defer n.closing.Unlock()
	if n.closed.Load() {
		return nil
	}
	if n.closer != nil {
		return n.closer()
	}
	var errs []error
	// Some children need this object in order to close, as a mapping does its queue.
	for _, child := range n.newestFirst() {
		errs = append(errs, child.close())
	}
	if n.finish != nil {
		errs = append(errs, n.finish())
	}
	for _, late := range n.retire() {
		errs = append(errs, late.close())
	}
	return errors.Join(append(errs, n.release())...)
}

func (n *node) newestFirst() []*node {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.children) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(n.children), func(a, b *node) int { return cmp.Compare(b.serial, a.serial) })
}

// retire marks the node as closed and takes it from its owners. It gives the children that it still has.
func (n *node) retire() []*node {
	n.mu.Lock()
	n.closed.Store(true)
	n.cleanup.Stop()
	owners := n.owners
	n.owners = nil
	n.mu.Unlock()
	liveObjects.Remove(n)
	for _, owner := range owners {
		owner.mu.Lock()
		delete(owner.children, n)
		owner.mu.Unlock()
	}
	return n.newestFirst()
}

// retireAll is retire for a node and all under it, when a teardown is to release them.
func (n *node) retireAll() {
	for _, child := range n.retire() {
		child.retireAll()
	}
}

func (n *node) release() error {
	if n.what == scope {
		return nil
	}
	c := begin(0)
	defer c.end()
	o, err := c.caller.Hold(n.handle, registry.AnyKind)
	if err != nil { // a teardown was first
		return nil
	}
	if c.Settings.Strict {
		o.NoteRelease(currentStack())
	}
	if registry.Allocations.Has(o.Kind()) {
		c.FreeWhenUnused(c.caller, o)
	}
	c.caller.Disown(o)
	c.caller.Drop(o)
	var errs []error
	for _, remains := range c.caller.TakeRemains(nil) {
		errs = append(errs, c.Release(remains))
	}
	return errors.Join(errs...)
}

// A parent and its children are lost together. Taking turns counts each once, and keeps to one thread in the driver.
var collecting sync.Mutex

// collect closes what the program has lost.
func (n *node) collect() {
	collecting.Lock()
	defer collecting.Unlock()
	if n.closed.Load() || n.inScope.Load() && n.what != scope {
		return
	}
	p := proxy()
	if lost := n.leaks(true); len(lost) > 0 {
		collected.Add(uint64(len(lost)))
		p.Recorder.Leaked(lost)
		site := p.Recorder.Stacks.Site(lost[0].Made)
		p.Log.Once("the garbage collector has closed one %s that was never closed; made at %v", lost[0].Kind, site)
	}
	if err := n.close(); err != nil {
		p.Log.Once("closing a lost %s: %v", n.what, err)
	}
}

// leaks describes the open objects under a node, oldest first.
func (n *node) leaks(withSelf bool) (nodes []registry.Node) {
	c := begin(0)
	defer c.end()
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(each *node) {
		if seen[each] {
			return
		}
		if seen[each] = true; each.what != scope && (withSelf || each != n) {
			if o, err := c.caller.Hold(each.handle, registry.AnyKind); err == nil {
				c.held, nodes = append(c.held, o), append(nodes, c.Registry.Node(o))
			}
		}
		for _, child := range slices.Backward(each.newestFirst()) {
			visit(child)
		}
	}
	visit(n)
	return nodes
}

// SetLabel names the object in warnings and reports.
func (r *resource) SetLabel(label string) {
	c := begin(opencl.SetObjectLabelOCLPROXY)
	defer c.end()
	if o := c.hold(r); o != nil {
		o.SetLabel(label)
	}
}

// Borrow lends the vendor's own handle, such as a cl_mem, for another library to use. The object stays alive until use
// returns, even if it is closed meanwhile. Ownership stays here: use must not release the handle, and must retain it in
// order to keep it longer.
func (r *resource) Borrow(use func(handle uintptr) error) error {
	c := begin(0)
	defer c.end()
	handle := c.use(r)
	if c.err != nil {
		return errors.Unwrap(c.err)
	}
	return use(handle)
}
