package main

import (
	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// after gives handles to what a call has made that the edge carried. The edge still has the call's objects marked.
func (t *thread) after(c *api.Call) {
	fn := &api.Functions[c.Function]
	if !succeeded(c, fn) {
		t.push(c).afterFailure()
		return
	}
	first := proxy.Registry.Marked(registry.Handle(c.Args[0]))
	if c.Event != 0 {
		t.adoptEvent(c, fn, first, c.Event)
	}
	if fn.Makes != registry.None {
		t.adoptResult(c, fn, first.Runtime(), first, nil)
	}
}

func (t *thread) adoptEvent(c *api.Call, fn *api.Function, queue *registry.Object, event uintptr) {
	spec := registry.Spec{Kind: registry.Event, Runtime: queue.Runtime(), MadeBy: fn.ID, Vendor: registry.Vendor(event), Parent: queue}
	h, err := proxy.Adopt(t.caller, &spec)
	if err != nil {
		c.Result = outOfHandles(c, err)
		return
	}
	t.noteCreation(h)
	foreign.Store(argument(c, fn, api.NewEvent), h)
}

func outOfHandles(c *api.Call, err error) uintptr {
	proxy.Log.Once("%v: %v", c.Function, err)
	return failure(c, opencl.OutOfHostMemory)
}

// adoptResult replaces the call's result with a handle. Held has the call's objects, if the core carried it.
func (t *thread) adoptResult(c *api.Call, fn *api.Function, runtime registry.Runtime, first *registry.Object, held []*registry.Object) {
	spec := registry.Spec{
		Kind: fn.Makes, Runtime: runtime, MadeBy: fn.ID, Vendor: registry.Vendor(c.Result),
		Size: uint64(argument(c, fn, api.Size)), Parent: first,
	}
	if fn.Makes != registry.Buffer || held != nil {
		place(&spec, c, fn, held)
	}
	var h registry.Handle
	var err error
	if argument(c, fn, api.MemFlags)&opencl.MemUseHostPointer != 0 {
		h, err = proxy.AdoptOnStorage(t.caller, &spec, registry.Vendor(argument(c, fn, api.HostPointer)))
	} else {
		h, err = proxy.Adopt(t.caller, &spec)
	}
	if err != nil {
		c.Result = outOfHandles(c, err)
		return
	}
	if t.noteCreation(h); fn.Makes != registry.Mapping && !registry.Allocations.Has(fn.Makes) {
		c.Result = uintptr(h)
	}
}

// place gives a new object its edges, where they are more than one to the call's first object.
func place(spec *registry.Spec, c *api.Call, fn *api.Function, held []*registry.Object) {
	for _, o := range held {
		switch kind := o.Kind(); {
		case kind == registry.SubDevice, kind == registry.Queue && spec.Kind == registry.CommandBuffer:
			spec.Others = append(spec.Others, o)
		case registry.Memory.Has(kind) && spec.Kind == registry.Image:
			spec.Parent = o
		}
	}
	switch {
	case spec.Kind == registry.Context:
		spec.Parent = nil
		// PoCL gives one when no device is of the type.
		if *foreign.At[opencl.Status](argument(c, fn, api.Errcode)) != opencl.Success {
			spec.Traits |= registry.Placeholder
		}
		if sharesWithGraphics(argument(c, fn, api.Properties)) {
			spec.Traits |= registry.Graphics
		}
	case spec.Kind == registry.Mapping:
		spec.Parent = proxy.Registry.Marked(registry.Handle(c.Args[1]))
	case fn.ID == opencl.RemapCommandBufferKHR:
		original := spec.Parent
		spec.Parent, spec.Others = spec.Others[0], append(spec.Others, original.Others()...)
	case fn.ID == opencl.CloneKernel:
		spec.Parent, spec.CloneOf = spec.Parent.Parent(), spec.Parent
	}
}

// prepareList is for the functions that fill an array with devices or kernels.
func (f *frame) prepareList() {
	at := f.fn.Find(api.NewList)
	list := foreign.Slice[registry.Vendor](f.Args[at], f.count(at-1))
	if list == nil {
		return
	}
	if f.Args[at+1] == 0 {
		f.Swapped[at+1] = foreign.Address(f.lend(1))
	}
	f.onSuccess(func() {
		made := int(*foreign.At[uint32](f.Swapped[at+1]))
		for i, vendor := range list[:min(made, len(list))] {
			list[i] = registry.Vendor(f.adoptListed(f.fn.Params[at].Makes, f.first, vendor))
		}
	})
}

func (f *frame) adoptListed(kind registry.Kind, parent *registry.Object, vendor registry.Vendor) registry.Handle {
	if vendor == 0 {
		return 0
	}
	if kind == registry.Device {
		return proxy.Root(f.caller, kind, f.runtime, vendor)
	}
	h, err := proxy.Adopt(f.caller, &registry.Spec{Kind: kind, Runtime: f.runtime, MadeBy: f.fn.ID, Vendor: vendor, Parent: parent})
	if err != nil {
		f.Result = outOfHandles(f.Call, err)
		return 0
	}
	f.thread.noteCreation(h)
	return h
}
