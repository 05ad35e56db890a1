package cl

import (
	"context"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// Element is a type that a device can hold: a number of a fixed size, or an array or struct of those. Go cannot say so
// in a constraint, so any other type gives [ErrInvalidValue].
type Element any

func isPlain(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isPlain(t.Field(i).Type) {
				return false
			}
		}
		return true
	default:
		return kind >= reflect.Int8 && kind <= reflect.Complex128 && kind != reflect.Uint && kind != reflect.Uintptr
	}
}

func checkElement[T Element]() error {
	if t := reflect.TypeFor[T](); !isPlain(t) || t.Size() == 0 {
		return invalid("a device cannot hold a %v; use types of a fixed size, such as int32", t)
	}
	return nil
}

func sizeOf[T Element](elements int) uintptr {
	var one T
	return uintptr(elements) * unsafe.Sizeof(one)
}

// bytesFor checks a type and a length for a new object.
func bytesFor[T Element](c *call, length int) uintptr {
	if c.fail(checkElement[T]()) == nil && (length <= 0 || uintptr(length) > ^uintptr(0)/sizeOf[T](1)) {
		_ = c.fail(invalid("the length is %d", length))
	}
	return sizeOf[T](length)
}

// MemFlags are the specification's cl_mem_flags. Zero is ReadWrite.
type MemFlags uint64

// What kernels and the host may do with memory.
const (
	ReadWrite    MemFlags = 1 << 0
	WriteOnly    MemFlags = 1 << 1
	ReadOnly     MemFlags = 1 << 2
	AllocHostPtr MemFlags = 1 << 4

	HostWriteOnly MemFlags = 1 << 7
	HostReadOnly  MemFlags = 1 << 8
	HostNoAccess  MemFlags = 1 << 9

	useHostPointer  MemFlags = opencl.MemUseHostPointer
	copyHostPointer MemFlags = 1 << 5
)

// Buffer is an array in a device's memory. Offsets and lengths count elements.
type Buffer[T Element] struct {
	resource
	length int
}

// NewBuffer makes a buffer whose contents are not set.
func NewBuffer[T Element](c *Context, flags MemFlags, length int) (*Buffer[T], error) {
	return newBuffer[T](c, flags, length, nil)
}

// NewBufferFrom makes a buffer with a copy of some values.
func NewBufferFrom[T Element](c *Context, flags MemFlags, values []T) (*Buffer[T], error) {
	return newBuffer(c, flags|copyHostPointer, len(values), values)
}

// NewBufferOver makes a buffer that uses a slice as its storage. The slice stays pinned until the driver has done with
// it. Read it only while it is mapped.
func NewBufferOver[T Element](c *Context, flags MemFlags, storage []T) (*Buffer[T], error) {
	return newBuffer(c, flags|useHostPointer, len(storage), storage)
}

func newBuffer[T Element](in *Context, flags MemFlags, length int, values []T) (*Buffer[T], error) {
	c := begin(opencl.CreateBuffer)
	defer c.end()
	context, size := c.use(in.base()), bytesFor[T](c, length)
	vendor := c.make(context, uintptr(flags), size, pin(&c.pinner, values))
	spec := registry.Spec{Kind: registry.Buffer, Size: uint64(size)}
	if c.err == nil && flags&useHostPointer != 0 {
		pinner := new(runtime.Pinner)
		pin(pinner, values)
		c.unpinAtDestruction(vendor, pinner)
	}
	b := &Buffer[T]{length: length}
	return result(b, b.open(c, c.adopt(vendor, spec), &node{}, in.base()))
}

var (
	storages    sync.Map // id → *runtime.Pinner
	lastStorage atomic.Uintptr

	onDestruction = sync.OnceValue(func() uintptr {
		return loader.NewCallback(func(_, id uintptr) uintptr {
			if pinner, known := storages.LoadAndDelete(id); known {
				pinner.(*runtime.Pinner).Unpin()
			}
			return 0
		})
	})
)

func (c *call) unpinAtDestruction(memory uintptr, pinner *runtime.Pinner) {
	id := lastStorage.Add(1)
	storages.Store(id, pinner)
	_ = c.platform.Call(opencl.SetMemObjectDestructorCallback, memory, onDestruction(), id) // or it stays pinned
}

// Len gives the number of elements.
func (b *Buffer[T]) Len() int { return b.length }

// span gives the buffer, and the offset and size in bytes of a range that lies in it.
func (b *Buffer[T]) span(c *call, offset, length int) (vendor, start, size uintptr) {
	if vendor = c.use(b.base()); c.err == nil && (offset < 0 || length < 0 || length > b.length-offset) {
		_ = c.fail(invalid("%d elements from %d do not fit in a buffer of %d", length, offset, b.length))
	}
	return vendor, sizeOf[T](offset), sizeOf[T](length)
}

// Slice makes a sub-buffer. Its offset must be a multiple of the device's MemBaseAddrAlign.
func (b *Buffer[T]) Slice(offset, length int) (*Buffer[T], error) {
	const region = 0x1220
	c := begin(opencl.CreateSubBuffer)
	defer c.end()
	vendor, start, size := b.span(c, offset, length)
	o := c.adopt(c.make(vendor, 0, region, c.sizes(int(start), int(size))), registry.Spec{Kind: registry.SubBuffer})
	part := &Buffer[T]{length: length}
	return result(part, part.open(c, o, &node{}, b.base()))
}

// Write copies values into the buffer and waits for that. After a cancellation the values may still be read.
func (b *Buffer[T]) Write(ctx context.Context, target Target, offset int, values []T) error {
	return b.transfer(ctx, opencl.EnqueueWriteBuffer, target, offset, values)
}

// Read copies values out of the buffer and waits for that. After a cancellation the slice may still be written to.
func (b *Buffer[T]) Read(ctx context.Context, target Target, offset int, into []T) error {
	return b.transfer(ctx, opencl.EnqueueReadBuffer, target, offset, into)
}

// StartWrite is Write without the wait. Leave the values unchanged until the command has ended.
func (b *Buffer[T]) StartWrite(target Target, offset int, values []T) error {
	return b.transfer(noWait, opencl.EnqueueWriteBuffer, target, offset, values)
}

// StartRead is Read without the wait. Leave the slice alone until the command has ended.
func (b *Buffer[T]) StartRead(target Target, offset int, into []T) error {
	return b.transfer(noWait, opencl.EnqueueReadBuffer, target, offset, into)
}

// noWait is given in place of a context by the methods that do not wait.
var noWait context.Context

func (b *Buffer[T]) transfer(ctx context.Context, function opencl.Function, target Target, offset int, values []T) error {
	c := beginCommand(function, target)
	defer c.end()
	vendor, start, size := b.span(c.call, offset, len(values))
	pinner := new(runtime.Pinner)
	if size == 0 { // which drivers refuse
		c.function = opencl.EnqueueMarkerWithWaitList
		return c.transfer(ctx, pinner)
	}
	return c.transfer(ctx, pinner, vendor, 0, start, size, pin(pinner, values))
}

// CopyTo enqueues a copy of some elements to another buffer.
func (b *Buffer[T]) CopyTo(target Target, to *Buffer[T], offset, toOffset, length int) error {
	c := beginCommand(opencl.EnqueueCopyBuffer, target)
	defer c.end()
	source, start, size := b.span(c.call, offset, length)
	destination, toStart, _ := to.span(c.call, toOffset, length)
	c.enqueue(false, source, destination, start, toStart, size)
	return c.err
}

// Fill enqueues setting some elements to a value, whose size must be a power of two up to 128 bytes.
func (b *Buffer[T]) Fill(target Target, value T, offset, length int) error {
	c := beginCommand(opencl.EnqueueFillBuffer, target)
	defer c.end()
	vendor, start, size := b.span(c.call, offset, length)
	c.enqueue(false, vendor, pin(&c.pinner, []T{value}), sizeOf[T](1), start, size)
	return c.err
}

// Arg passes the buffer to a kernel.
func (b *Buffer[T]) Arg() Arg { return Arg{class: objectArg, object: b.base()} }
