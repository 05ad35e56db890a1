package main

import (
	"errors"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/registry"
)

var (
	// answers has the functions that the core answers by itself.
	answers [opencl.Functions]func(*frame) uintptr
	// rules has what single functions need beyond their parameters' roles. A rule runs before the driver is called.
	rules [opencl.Functions]func(*frame) *refusal
)

func init() {
	answers = [opencl.Functions]func(*frame) uintptr{
		opencl.GetPlatformIDs:                         (*frame).listPlatforms,
		opencl.UnloadCompiler:                         func(*frame) uintptr { return 0 }, // only a hint
		opencl.GetExtensionFunctionAddress:            (*frame).lookUpAnywhere,
		opencl.GetExtensionFunctionAddressForPlatform: (*frame).lookUpOnPlatform,
		opencl.DetachOCLPROXY:                         (*frame).detach,
		opencl.DetachContextOCLPROXY:                  (*frame).detach,
		opencl.SetObjectLabelOCLPROXY:                 (*frame).setLabel,
		opencl.GetTeardownPlanOCLPROXY:                (*frame).printPlan,
	}
	rules = [opencl.Functions]func(*frame) *refusal{
		opencl.SetCommandQueueProperty:     (*frame).prepareQueueProperty,
		opencl.SetUserEventStatus:          (*frame).prepareSetStatus,
		opencl.EnqueueUnmapMemObject:       (*frame).prepareUnmap,
		opencl.EnqueueNativeKernel:         (*frame).prepareNativeKernel,
		opencl.EnqueueSVMFree:              (*frame).prepareEnqueuedFree,
		opencl.EnqueueCommandBufferKHR:     (*frame).prepareReplay,
		opencl.RemapCommandBufferKHR:       (*frame).prepareRemap,
		opencl.UpdateMutableCommandsKHR:    (*frame).prepareUpdate,
		opencl.UpdateMutableCommandsKHROld: (*frame).prepareOldUpdate,
	}
}

func (f *frame) prepareQueueProperty() *refusal {
	f.onSuccess(func() { f.first.Notes().Properties.Store(proxy.QueueProperties(f.runtime, f.first.Vendor())) })
	return nil
}

func (f *frame) prepareUnmap() *refusal {
	f.onSuccess(func() {
		if mapping := proxy.Registry.Marked(registry.Handle(f.Args[1])).TakePart(registry.Vendor(f.Args[2])); mapping != 0 {
			f.caller.DisownHandle(mapping)
		}
	})
	return nil
}

func (f *frame) prepareFree() *refusal {
	if !f.fn.Has(api.Freed) {
		return nil
	}
	address := registry.Vendor(f.arg(api.Freed))
	// An allocation that a buffer is built on is freed when the buffer has gone.
	if taken := proxy.TakeAllocation(f.runtime, address); taken != nil {
		if o, err := f.hold(uintptr(taken.Handle), registry.Allocations); err == nil {
			if f.noteCounting(o); o.Shared() {
				f.caller.FreeAtDeath(o)
				return &refusal{status: opencl.Success}
			}
		}
		proxy.ReturnAllocation(taken)
	}
	return f.takeAllocations([]registry.Vendor{address})
}

// prepareEnqueuedFree leaves the allocations alone if there is a callback, as that is what frees them.
func (f *frame) prepareEnqueuedFree() *refusal {
	if f.arg(api.Callback) != 0 {
		return nil
	}
	return f.takeAllocations(foreign.Slice[registry.Vendor](f.Args[2], f.count(1)))
}

// takeAllocations comes before the driver frees them, since it may give their addresses to another thread at once.
func (f *frame) takeAllocations(addresses []registry.Vendor) *refusal {
	var taken []*wiring.Allocation
	putBack := func() {
		for _, allocation := range taken {
			proxy.ReturnAllocation(allocation)
		}
	}
	for _, address := range addresses {
		if allocation := proxy.TakeAllocation(f.runtime, address); allocation != nil {
			taken = append(taken, allocation)
		} else if address != 0 {
			putBack()
			if f.first.Is(registry.Inherited) {
				return &refusal{status: opencl.Success}
			}
			return &refusal{opencl.InvalidValue, errors.New("the allocation was already freed, or never made")}
		}
	}
	f.after(func() {
		if !f.succeeded() {
			putBack()
			return
		}
		for _, allocation := range taken {
			f.caller.DisownHandle(allocation.Handle)
		}
	})
	return nil
}
