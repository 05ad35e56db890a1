package cl

import "unsafe"

// Each type has these methods of its own, because promoted ones panic for nil, which is what a failed call leaves to a
// deferred Close.

// baseOf is for a struct that starts with a resource. Nil stays nil.
func baseOf[T any](object *T) *resource { return (*resource)(unsafe.Pointer(object)) }

func (d *Device) base() *resource     { return baseOf(d) }
func (c *Context) base() *resource    { return baseOf(c) }
func (q *Queue) base() *resource      { return baseOf(q) }
func (b *Buffer[T]) base() *resource  { return baseOf(b) }
func (i *Image) base() *resource      { return baseOf(i) }
func (s *Sampler) base() *resource    { return baseOf(s) }
func (m *Mapping[T]) base() *resource { return baseOf(m) }
func (s *SVM[T]) base() *resource     { return baseOf(s) }
func (p *Program) base() *resource    { return baseOf(p) }
func (k *Kernel) base() *resource     { return baseOf(k) }
func (e *Event) base() *resource      { return baseOf(e) }
func (e *UserEvent) base() *resource  { return baseOf(e) }

// Close releases the sub-device, after its contexts. It does nothing for a root device.
func (d *Device) Close() error { return d.base().close() }

// Close releases all that is in the context or scope.
func (c *Context) Close() error { return c.base().close() }

// Close releases the queue, after its events and mappings.
func (q *Queue) Close() error { return q.base().close() }

// Close releases the buffer, after its slices, images and mappings.
func (b *Buffer[T]) Close() error { return b.base().close() }

// Close releases the image, after its mappings.
func (i *Image) Close() error { return i.base().close() }

// Close releases the sampler.
func (s *Sampler) Close() error { return s.base().close() }

// Close releases the mapping.
func (m *Mapping[T]) Close() error { return m.base().close() }

// Close releases the memory.
func (s *SVM[T]) Close() error { return s.base().close() }

// Close releases the program, after its kernels.
func (p *Program) Close() error { return p.base().close() }

// Close releases the kernel.
func (k *Kernel) Close() error { return k.base().close() }

// Close releases the event.
func (e *Event) Close() error { return e.base().close() }

// Close releases the event, after failing it if it was never set.
func (e *UserEvent) Close() error { return e.base().close() }
