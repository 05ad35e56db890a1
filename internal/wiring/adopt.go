package wiring

import (
	"slices"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// For a driver that will not say how many arguments a kernel has. A parameter list is at most about 4 KiB.
const mostArguments = 512

// Adopt gives a handle to an object that a driver has just made. If it cannot, it releases the object.
func (p *Proxy) Adopt(c *registry.Caller, spec *registry.Spec) (registry.Handle, error) {
	platform := p.Platforms[spec.Runtime]
	switch spec.Kind {
	case registry.Event:
		spec.Traits |= EventTraits(spec.Parent)
	case registry.Queue:
		spec.Properties = p.QueueProperties(spec.Runtime, spec.Vendor)
		if spec.Properties&opencl.QueueOnDevice != 0 {
			spec.Traits |= registry.OnDevice
		}
		if h := p.retainDefaultQueue(c, spec); h != 0 {
			return h, nil
		}
	case registry.Kernel:
		var status opencl.Status
		if spec.Arguments, status = loader.Value[uint32](platform, opencl.GetKernelInfo, opencl.KernelNumArgs, uintptr(spec.Vendor)); status != opencl.Success {
			spec.Arguments = mostArguments
		}
	case registry.SubBuffer, registry.Image, registry.Pipe, registry.Mapping:
		if registry.Memory.Has(spec.Kind) && spec.Parent.Kind() == registry.Context {
			spec.Size, _ = loader.Value[uint64](platform, opencl.GetMemObjectInfo, opencl.MemSize, uintptr(spec.Vendor))
		}
		if spec.Parent.Is(registry.HostBacked) {
			spec.Traits |= registry.HostBacked
		}
	}

	p.Recorder.NoteCreation()
	h, err := c.Create(spec)
	switch {
	case err != nil && registry.Counted.Has(spec.Kind):
		_ = p.Release(registry.Remains{Kind: spec.Kind, Runtime: spec.Runtime, MadeBy: spec.MadeBy, Vendor: spec.Vendor})
	case err == nil && registry.Allocations.Has(spec.Kind):
		p.allocations.Set(Allocation{Handle: h, runtime: spec.Runtime, start: spec.Vendor, size: spec.Size})
	}
	return h, err
}

// EventTraits gives the traits that a new event has from its parent.
func EventTraits(parent *registry.Object) registry.Traits {
	if parent.Kind() == registry.Queue && parent.Notes().Properties.Load()&opencl.QueueProfiling != 0 {
		return registry.Profiled
	}
	return 0
}

// AdoptOnStorage is Adopt for a memory object that uses storage which the program gave it.
func (p *Proxy) AdoptOnStorage(c *registry.Caller, spec *registry.Spec, storage registry.Vendor) (registry.Handle, error) {
	if h := p.AllocationAround(spec.Runtime, storage); h == 0 {
		spec.Traits |= registry.HostBacked
	} else if allocation, err := c.Hold(h, registry.Allocations); err == nil {
		defer c.Drop(allocation)
		spec.Others = append(slices.Clip(spec.Others), allocation)
	}
	return p.Adopt(c, spec)
}

// QueueProperties asks the driver for a queue's cl_command_queue_properties.
func (p *Proxy) QueueProperties(runtime registry.Runtime, queue registry.Vendor) uint64 {
	properties, _ := loader.Value[uint64](p.Platforms[runtime], opencl.GetCommandQueueInfo, opencl.QueueProperties, uintptr(queue))
	return properties
}

// retainDefaultQueue covers making a default device queue that exists already, which gives the same queue, retained.
func (p *Proxy) retainDefaultQueue(c *registry.Caller, spec *registry.Spec) registry.Handle {
	if spec.Properties&opencl.QueueOnDeviceDefault == 0 {
		return 0
	}
	h := p.Registry.Search(spec.Runtime, spec.Vendor, registry.Queue.Set())
	queue, err := c.Hold(h, registry.Queue.Set())
	if err != nil {
		return 0
	}
	c.Retain(queue)
	c.Drop(queue)
	_ = p.Platforms[spec.Runtime].Call(opencl.ReleaseCommandQueue, uintptr(spec.Vendor))
	return h
}

type rootKey struct {
	runtime registry.Runtime
	vendor  registry.Vendor
	kind    registry.Kind
}

// Root gives the one handle of a platform or a root device, or zero if there are no handles left.
func (p *Proxy) Root(c *registry.Caller, kind registry.Kind, runtime registry.Runtime, vendor registry.Vendor) registry.Handle {
	key := rootKey{runtime, vendor, kind}
	if h, known := p.roots.Load(key); known {
		return h.(registry.Handle)
	}
	p.adopting.Lock()
	defer p.adopting.Unlock()
	// A forked child's registry has its parent's roots.
	h := p.Registry.Search(runtime, vendor, kind.Set())
	if h == 0 {
		madeBy := map[registry.Kind]opencl.Function{registry.Platform: opencl.GetPlatformIDs, registry.Device: opencl.GetDeviceIDs}
		var err error
		if h, err = c.Create(&registry.Spec{Kind: kind, Runtime: runtime, Vendor: vendor, MadeBy: madeBy[kind]}); err != nil {
			return 0
		}
	}
	p.roots.Store(key, h)
	return h
}

// Recognize gives the handle for an object that a driver has named in an answer about another, which may be nil.
func (p *Proxy) Recognize(c *registry.Caller, runtime registry.Runtime, about *registry.Object, vendor registry.Vendor, kinds registry.Kinds) registry.Handle {
	if vendor == 0 {
		return 0
	}
	if kinds.Has(registry.Platform) {
		return p.Root(c, registry.Platform, runtime, vendor)
	}
	if kinds.Has(registry.Device) {
		if h, known := p.roots.Load(rootKey{runtime, vendor, registry.Device}); known {
			return h.(registry.Handle)
		}
	}
	if o := about.Ancestor(vendor, kinds); o != nil {
		return p.Registry.Handle(o)
	}
	h := p.Registry.Search(runtime, vendor, kinds)
	if h == 0 && kinds.Has(registry.Device) {
		return p.Root(c, registry.Device, runtime, vendor)
	}
	return h
}
