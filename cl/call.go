package cl

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// call is one method's use of the driver. It keeps what the method uses alive, and remembers the first error, after
// which its steps do nothing.
type call struct {
	*wiring.Proxy
	caller   *registry.Caller
	function opencl.Function
	platform *loader.Platform
	err      error

	held     []*registry.Object
	marked   bool
	standIns []uintptr
	pinner   runtime.Pinner
	// words is memory that the driver can be given without allocating.
	words [32]uintptr
	used  int
}

var calls = sync.Pool{New: func() any { return new(call) }}

// begin starts a call that is named after a function. Defer its end.
func begin(function opencl.Function) *call {
	c := calls.Get().(*call)
	c.Proxy, c.function = proxy(), function
	c.caller = c.Registry.Join()
	return c
}

func (c *call) end() {
	for _, event := range c.standIns {
		_ = c.platform.Call(opencl.ReleaseEvent, event) // the command keeps it
	}
	c.unmark()
	for _, o := range c.held {
		c.caller.Drop(o)
	}
	if c.ReleaseRemains(c.caller); c.caller.Overdue() {
		c.Reclaimer.Old(c.caller)
	}
	c.caller.Leave()
	c.pinner.Unpin()
	c.err, c.platform, c.held, c.standIns, c.used = nil, nil, c.held[:0], c.standIns[:0], 0
	calls.Put(c)
}

func (c *call) unmark() {
	if c.marked {
		c.caller.Unmark()
		c.marked = false
	}
}

// fail keeps the first error, and gives it.
func (c *call) fail(err error) error {
	if c.err == nil && err != nil {
		c.err = &Error{Call: c.function.String(), Err: err}
	}
	return c.err
}

func (c *call) check(status opencl.Status) error {
	if status != opencl.Success {
		return c.fail(status)
	}
	return c.err
}

var errNil = fmt.Errorf("%w: a nil or zero object", ErrInvalidValue)

// hold keeps an open object alive until the call ends. It gives nil after an error.
func (c *call) hold(r *resource) *registry.Object {
	if r == nil || r.node == nil {
		_ = c.fail(errNil)
	}
	if c.err != nil {
		return nil
	}
	defer runtime.KeepAlive(r) // or its cleanup could close it first
	o, err := c.caller.Hold(r.node.handle, registry.AnyKind)
	if err != nil {
		c.refuse(r, err)
		return nil
	}
	// The mark comes before the check, so that a context's teardown waits for this call unless it is refused.
	if c.held = append(c.held, o); c.platform == nil {
		c.platform, c.marked = c.Platform(o), c.caller.Mark(o)
	}
	if r.node.closed.Load() || o.Count() == 0 {
		c.refuse(r, &registry.Fault{Problem: registry.Stale, Object: c.Registry.Describe(o)})
		return nil
	}
	// One vendor would take another's object for its own.
	if c.Platform(o) != c.platform {
		_ = c.fail(fmt.Errorf("%w: the %v belongs to another platform", ErrInvalidContext, o.Kind()))
		return nil
	}
	return o
}

func (c *call) refuse(r *resource, cause error) {
	refused.Add(1)
	if _, isFault := errors.AsType[*registry.Fault](cause); isFault && c.Settings.Strict {
		c.Recorder.Refused(report.Refusal{Call: c.function, Status: opencl.InvalidValue, Cause: cause, Stack: currentStack()})
	}
	_ = c.fail(fmt.Errorf("the %s is %w", r.node.what, ErrClosed))
}

// use is hold, and gives the driver's name for the object.
func (c *call) use(r *resource) uintptr {
	o := c.hold(r)
	switch {
	case o == nil:
		return 0
	case !o.Is(registry.Reclaimed):
		return uintptr(o.Vendor())
	}
	context, err := c.caller.Hold(o.Facts().Context, registry.Context.Set())
	if err != nil {
		c.refuse(r, err)
		return 0
	}
	c.held = append(c.held, context)
	event, err := c.StandIn(context)
	if c.fail(err) == nil {
		c.standIns = append(c.standIns, event)
	}
	return event
}

// room gives words that stay in place until the call ends.
func (c *call) room(words int) []uintptr {
	if c.used+words > len(c.words) {
		made := make([]uintptr, words)
		c.pinner.Pin(&made[0])
		return made
	}
	c.used += words
	return c.words[c.used-words : c.used]
}

// sizes gives the address of an array of size_t.
func (c *call) sizes(values ...int) uintptr {
	words := c.room(len(values))
	for i, value := range values {
		if words[i] = uintptr(value); value < 0 {
			_ = c.fail(invalid("%d is negative", value))
		}
	}
	return foreign.Address(words)
}

// useAll gives a count and an array of the driver's names, as two arguments.
func useAll[T Resource](c *call, objects []T) (count, array uintptr) {
	if len(objects) == 0 {
		return 0, 0
	}
	words := c.room(len(objects))
	for i, object := range objects {
		words[i] = c.use(object.base())
	}
	return uintptr(len(words)), foreign.Address(words)
}

// pin gives the address of a slice's array, which stays valid until the pinner is unpinned. An empty slice gives NULL.
func pin[T any](pinner *runtime.Pinner, values []T) uintptr {
	if len(values) == 0 {
		return 0
	}
	pinner.Pin(&values[0])
	return uintptr(unsafe.Pointer(&values[0]))
}

func (c *call) text(text string) uintptr { return pin(&c.pinner, append([]byte(text), 0)) }

// do calls the function that the call is named after.
func (c *call) do(args ...uintptr) error {
	if c.err != nil {
		return c.err
	}
	return c.check(c.platform.Call(c.function, args...))
}

// attempt makes a request, and again whenever the driver has run out of something that can be freed.
func (c *call) attempt(wantsEvent bool, request func() opencl.Status) error {
	if c.err != nil {
		return c.err
	}
	status := request()
	for remedy := wiring.ReclaimEvents; wiring.IsShortage(status); status = request() {
		var freed bool
		if remedy, freed = c.Relieve(c.caller, remedy, wantsEvent, true); !freed {
			break
		}
	}
	return c.check(status)
}

// make calls a function that returns an object. Leave out its last argument, the place for the status.
func (c *call) make(args ...uintptr) (vendor uintptr) {
	_ = c.attempt(false, func() (status opencl.Status) {
		vendor, status = c.platform.Create(c.function, args...)
		return status
	})
	return vendor
}

// adopt puts an object that the driver has made in the graph, held until the call ends. Its parent defaults to the
// call's first object.
func (c *call) adopt(vendor uintptr, spec registry.Spec) *registry.Object {
	if c.err != nil {
		return nil
	}
	spec.Vendor, spec.Runtime, spec.MadeBy = registry.Vendor(vendor), c.held[0].Runtime(), c.function
	if spec.Parent == nil && spec.Kind != registry.Context {
		spec.Parent = c.held[0]
	}
	for _, o := range c.held {
		if o.Kind() == registry.SubDevice {
			spec.Others = append(spec.Others, o)
		}
	}
	h, err := c.Adopt(c.caller, &spec)
	if c.fail(err) != nil {
		return nil
	}
	o, err := c.caller.Hold(h, registry.AnyKind)
	if c.fail(err) == nil {
		c.held = append(c.held, o)
	}
	return o
}

// ask gives the answer to a query about an object, and perhaps a device or an index.
func ask[T any](r *resource, function opencl.Function, name opencl.Query, more ...func(*call) uintptr) ([]T, error) {
	c := begin(function)
	defer c.end()
	subject := []uintptr{c.use(r)}
	for _, argument := range more {
		subject = append(subject, argument(c))
	}
	if c.err != nil {
		return nil, c.err
	}
	values, status := loader.Values[T](c.platform, function, name, subject...)
	return values, c.check(status)
}

func first[T any](values []T, err error) (value T, _ error) {
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}
