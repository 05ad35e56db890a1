package cl

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// Access is what the host will do with mapped memory.
type Access uint64

// The sorts of access.
const (
	MapRead Access = 1 << iota
	MapWrite
	// MapOverwrite is MapWrite that need not show the old contents.
	MapOverwrite
)

// Mapping is device memory that the host can reach. Closing it enqueues the unmapping on the queue that mapped it, as
// closing that queue or the memory object does.
//
// The garbage collector cannot see who uses its Data, so it never closes a mapping.
type Mapping[T Element] struct {
	resource
	data []T
	// RowPitch and SlicePitch are an image's, in bytes.
	RowPitch, SlicePitch int
}

// Data gives the memory, which must not be touched once the mapping is closed. It is nil by then.
func (m *Mapping[T]) Data() []T {
	if !m.base().isOpen() {
		return nil
	}
	return m.data
}

// Map maps some elements, and waits for that.
func (b *Buffer[T]) Map(ctx context.Context, target Target, access Access, offset, length int) (*Mapping[T], error) {
	c := beginCommand(opencl.EnqueueMapBuffer, target)
	defer c.end()
	vendor, start, size := b.span(c.call, offset, length)
	m := new(Mapping[T])
	address, err := c.mapMemory(ctx, m.base(), b.base(), vendor, 0, uintptr(access), start, size)
	m.data = foreign.Slice[T](address, length)
	return result(m, err)
}

// mapMemory is for a command whose second object is a memory object.
func (c command) mapMemory(ctx context.Context, mapping, memory *resource, args ...uintptr) (address uintptr, _ error) {
	event := c.enqueueBy(true, args, func(all []uintptr) (status opencl.Status) {
		address, status = c.platform.Create(c.function, all...)
		return status
	})
	if event == nil {
		return 0, c.err
	}
	o := c.adopt(address, registry.Spec{Kind: registry.Mapping, Parent: c.held[1]})
	// The node reaches its own resource through this, so that the garbage collector leaves both alone.
	queue, mapped := c.queue, c.Registry.Handle(event)
	n := &node{finish: func() error {
		defer runtime.KeepAlive(mapping)
		return unmap(queue, memory, address, mapped)
	}}
	if mapping.open(c.call, o, n, memory, c.base()) != nil {
		return 0, c.err
	}
	if err := c.follow(ctx, event, nil); err != nil {
		return 0, errors.Join(err, mapping.close())
	}
	return address, nil
}

func unmap(queue *Queue, memory *resource, address uintptr, mapped registry.Handle) error {
	c := beginCommand(opencl.EnqueueUnmapMemObject, queue)
	defer c.end()
	vendor := c.use(memory)
	// After a cancelled wait the mapping may not be there yet, and the queue may be out of order.
	var count, waits uintptr
	if event := c.caller.HoldUnpacked(mapped); event != nil {
		if c.held = append(c.held, event); !c.HasEnded(event) {
			count, waits = 1, c.sizes(int(event.Vendor()))
		}
	}
	c.enqueueBy(false, []uintptr{vendor, address}, func(all []uintptr) opencl.Status {
		return c.platform.Call(c.function, append(slices.Clip(all[:3]), count, waits, 0)...)
	})
	if c.err == nil {
		c.held[1].TakePart(registry.Vendor(address))
	}
	return c.err
}

// SVM is memory that the host and a device share at the same address. Closing it frees it once the launches that were
// given it have ended. The garbage collector never closes it.
type SVM[T Element] struct {
	resource
	data []T
}

// FineGrain is the flag for SVM that needs no mapping, on a device that has it.
const FineGrain MemFlags = 1 << 10

// NewSVM allocates shared virtual memory.
func NewSVM[T Element](in *Context, flags MemFlags, length int) (*SVM[T], error) {
	c := begin(opencl.SVMAlloc)
	defer c.end()
	context, size := c.use(in.base()), bytesFor[T](c, length)
	if c.err != nil {
		return nil, c.err
	}
	if !slices.ContainsFunc(in.devices, func(d *Device) bool { return d.SVMCapabilities != 0 }) {
		return nil, c.fail(ErrInvalidOperation)
	}
	address := c.platform.Pointer(c.function, context, uintptr(flags), size, 0)
	if address == 0 {
		return nil, c.fail(ErrMemObjectAllocationFailed)
	}
	s := &SVM[T]{data: foreign.Slice[T](address, length)}
	n := &node{finish: func() error {
		runtime.KeepAlive(s)
		return nil
	}}
	return result(s, s.open(c, c.adopt(address, registry.Spec{Kind: registry.SVM, Size: uint64(size)}), n, in.base()))
}

// Data gives the memory, or nil once it is closed. Unless it is [FineGrain], touch it only between Map and Unmap.
func (s *SVM[T]) Data() []T {
	if !s.base().isOpen() {
		return nil
	}
	return s.data
}

// Map gives the memory to the host, and waits for that.
func (s *SVM[T]) Map(ctx context.Context, target Target, access Access) error {
	c := beginCommand(opencl.EnqueueSVMMap, target)
	defer c.end()
	event := c.enqueue(true, 0, uintptr(access), c.use(s.base()), sizeOf[T](len(s.Data())))
	return c.follow(ctx, event, c.keepAllocations())
}

// Unmap enqueues giving the memory back to the device.
func (s *SVM[T]) Unmap(target Target) error {
	c := beginCommand(opencl.EnqueueSVMUnmap, target)
	defer c.end()
	event := c.enqueue(true, c.use(s.base()))
	return c.follow(noWait, event, c.keepAllocations())
}

// Arg passes the memory to a kernel.
func (s *SVM[T]) Arg() Arg { return Arg{class: addressArg, object: s.base()} }

// keepAllocations holds the call's SVM, which a driver would free under a running command, until letGo.
func (c *call) keepAllocations() (letGo func(*registry.Caller)) {
	var kept []*registry.Object
	for _, o := range c.held {
		if registry.Allocations.Has(o.Kind()) {
			o.HoldAgain()
			kept = append(kept, o)
		}
	}
	return func(caller *registry.Caller) {
		for _, o := range kept {
			caller.Drop(o)
		}
	}
}
