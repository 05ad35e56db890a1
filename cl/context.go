package cl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// Context is where objects are made: an OpenCL context, or a scope of one.
//
// Closing a context fails its unset user events, waits for its commands, and releases all that is in it, children first.
// If that takes longer than OCL_PROXY_DEADLINE, Close gives an error and leaves the rest with the driver.
type Context struct {
	resource
	devices []*Device
}

const scope = "scope"

// NewContext makes a context on devices of one platform.
func NewContext(devices ...*Device) (*Context, error) {
	defer guardSignals()()
	c := begin(opencl.CreateContext)
	defer c.end()
	if len(devices) == 0 {
		return nil, c.fail(invalid("a context needs a device"))
	}
	count, list := useAll(c, devices)
	if c.err != nil {
		return nil, c.err
	}
	properties := c.sizes(opencl.PropertyPlatform, int(c.platform.ID), 0)
	o := c.adopt(c.make(properties, count, list, 0, 0), registry.Spec{Kind: registry.Context})

	n, context := &node{}, &Context{devices: slices.Clone(devices)}
	n.closer = func() error {
		n.retireAll()
		t := proxy().Teardown(teardown.Detach)
		t.Roots, t.Settle = []registry.Handle{n.handle}, settleCommands
		defer proxy().Registry.Purge()
		return errors.Join(t.Run().Failures...)
	}
	var owners []*resource
	for _, d := range devices {
		if d.Parent != nil {
			owners = append(owners, d.base())
		}
	}
	return result(context, context.open(c, o, n, nil, owners...))
}

func result[T any](made *T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return made, nil
}

// Devices lists the context's devices.
func (c *Context) Devices() []*Device { return slices.Clone(c.devices) }

// Scope gives a view of the context for one request or task. Closing the scope closes all that was made through it, and
// leaves the context open. It does not wait for commands. A scope of a closed context is closed.
func (c *Context) Scope() *Context {
	s := &Context{devices: c.devices}
	n := &node{handle: c.node.handle, what: scope}
	_ = s.attach(n, c.base()) // which closes it, if the context is closed
	n.inScope.Store(true)
	return s
}

// Own makes a scope close something that was not made through it, such as an event of a shared queue.
func (c *Context) Own(r Resource) error {
	if r == nil || r.base() == nil || r.base().node == nil {
		return errNil
	}
	// These can own the scope, and each would wait for the other to close.
	child := r.base().node
	if _, isDevice := r.(*Device); isDevice || child.what == scope || child.closer != nil {
		return invalid("a scope cannot own a %s", child.what)
	}
	if !c.node.own(child) {
		return errors.Join(fmt.Errorf("the %s is %w", c.node.what, ErrClosed), r.Close())
	}
	if c.node.inScope.Load() {
		child.inScope.Store(true)
	}
	return nil
}

// Leaks gives an error that lists what is still open in the context or scope, with where each was made, or nil.
func (c *Context) Leaks() error {
	var texts []string
	for _, finding := range proxy().Recorder.Stacks.Leaks(c.node.leaks(false)) {
		texts = append(texts, finding.String())
	}
	if texts == nil {
		return nil
	}
	return errors.New(strings.Join(texts, "\n"))
}
