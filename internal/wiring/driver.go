package wiring

import (
	"errors"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

var releaseFunctions = [...]opencl.Function{
	registry.SubDevice: opencl.ReleaseDevice, registry.Context: opencl.ReleaseContext,
	registry.Queue: opencl.ReleaseCommandQueue, registry.Buffer: opencl.ReleaseMemObject,
	registry.SubBuffer: opencl.ReleaseMemObject, registry.Image: opencl.ReleaseMemObject,
	registry.Pipe: opencl.ReleaseMemObject, registry.Sampler: opencl.ReleaseSampler,
	registry.Program: opencl.ReleaseProgram, registry.Kernel: opencl.ReleaseKernel,
	registry.CommandBuffer: opencl.ReleaseCommandBufferKHR, registry.Semaphore: opencl.ReleaseSemaphoreKHR,
	registry.Event: opencl.ReleaseEvent, registry.UserEvent: opencl.ReleaseEvent,
}

// PrepareRelease gives the function that releases some remains, which the caller must then call.
func (p *Proxy) PrepareRelease(remains registry.Remains) opencl.Function {
	switch remains.Kind {
	case registry.Queue:
		p.watch(remains)
	case registry.Context:
		if queue, made := p.spareQueues.LoadAndDelete(remains.Vendor); made {
			_ = p.Platforms[remains.Runtime].Call(opencl.ReleaseCommandQueue, queue.(uintptr))
		}
		if p.BeforeContextRelease != nil {
			p.BeforeContextRelease(remains.Vendor)
		}
	case registry.SubDevice:
		if remains.MadeBy == opencl.CreateSubDevicesEXT {
			return opencl.ReleaseDeviceEXT
		}
	}
	return releaseFunctions[remains.Kind]
}

// Release gives a dead object's reference back to its driver.
func (p *Proxy) Release(remains registry.Remains) error {
	release := p.PrepareRelease(remains)
	return p.Platforms[remains.Runtime].Call(release, uintptr(remains.Vendor)).Err(release)
}

// watch follows the commands of a queue that is released before they end, so that exit can wait for them.
func (p *Proxy) watch(queue registry.Remains) {
	if queue.Work == 0 || p.Settings.Observe {
		return
	}
	platform := p.Platforms[queue.Runtime]
	marker, status := enqueueMarker(platform, uintptr(queue.Vendor))
	if status != opencl.Success {
		return
	}
	_ = platform.Call(opencl.Flush, uintptr(queue.Vendor))
	if hasEnded(platform, marker) {
		_ = platform.Call(opencl.ReleaseEvent, marker)
		return
	}
	var access int64
	if queue.Work&registry.HostAccess != 0 {
		access = 1
	}
	p.hostAccesses.Add(access)
	// Polling, because a wait would cost a thread for each queue.
	p.spawn(func() {
		for pause := 20 * time.Microsecond; !hasEnded(platform, marker); pause = min(pause+pause/4, time.Minute) {
			time.Sleep(pause)
		}
		p.hostAccesses.Add(-access)
		_ = platform.Call(opencl.ReleaseEvent, marker)
	})
}

func enqueueMarker(platform *loader.Platform, queue uintptr) (uintptr, opencl.Status) {
	if platform.Address(opencl.EnqueueMarkerWithWaitList) == 0 {
		return platform.Fetch(opencl.EnqueueMarker, queue)
	}
	return platform.Fetch(opencl.EnqueueMarkerWithWaitList, queue, 0, 0)
}

// hasEnded is true of a failed command too, and of one that the driver cannot say anything about.
func hasEnded(platform *loader.Platform, event uintptr) bool {
	state, status := loader.Value[int32](platform, opencl.GetEventInfo, opencl.EventStatus, event)
	return status != opencl.Success || state <= opencl.Complete
}

// HasEnded reports whether an event's command has succeeded or failed.
func (p *Proxy) HasEnded(event *registry.Object) bool {
	return event.Is(registry.Reclaimed) || hasEnded(p.Platform(event), uintptr(event.Vendor()))
}

func (p *Proxy) call(f opencl.Function, o *registry.Object, args ...uintptr) error {
	return p.Platform(o).Call(f, append([]uintptr{uintptr(o.Vendor())}, args...)...).Err(f)
}

// Fail ends a user event that was never set, and with it the commands that wait for it.
func (p *Proxy) Fail(userEvent *registry.Object) error {
	if p.HasEnded(userEvent) {
		return nil
	}
	failure := opencl.InvalidOperation
	return p.call(opencl.SetUserEventStatus, userEvent, uintptr(failure))
}

// Drain waits for all of a queue's commands.
func (p *Proxy) Drain(queue *registry.Object) error {
	// Without a new command, rusticl's clFinish does not wait for those that were already flushed.
	platform := p.Platform(queue)
	if marker, status := enqueueMarker(platform, uintptr(queue.Vendor())); status == opencl.Success {
		defer func() { _ = platform.Call(opencl.ReleaseEvent, marker) }()
	}
	queue.Notes().TakeWork()
	return p.call(opencl.Finish, queue)
}

// ReadOut has the driver collect an event's timestamps, so that none is still owed when its buffer goes.
func (p *Proxy) ReadOut(event *registry.Object) error {
	const read = opencl.GetEventProfilingInfo
	_, status := loader.Value[uint64](p.Platform(event), read, opencl.ProfilingEnd, uintptr(event.Vendor()))
	if status == opencl.ProfilingInfoNotAvailable {
		return nil
	}
	return status.Err(read)
}

// Unmap ends a mapping. It uses a queue of its own, since the program's may be gone.
func (p *Proxy) Unmap(mapping *registry.Object) error {
	platform := p.Platform(mapping)
	queue, err := p.spareQueue(mapping.Context())
	if err != nil {
		return err
	}
	const unmap = opencl.EnqueueUnmapMemObject
	status := platform.Call(unmap, queue, uintptr(mapping.Parent().Vendor()), uintptr(mapping.Vendor()), 0, 0, 0)
	return errors.Join(status.Err(unmap), platform.Call(opencl.Finish, queue).Err(opencl.Finish))
}

func (p *Proxy) spareQueue(context *registry.Object) (uintptr, error) {
	if queue, made := p.spareQueues.Load(context.Vendor()); made {
		return queue.(uintptr), nil
	}
	platform, vendor := p.Platform(context), uintptr(context.Vendor())
	devices, status := loader.Values[uintptr](platform, opencl.GetContextInfo, opencl.ContextDevices, vendor)
	if len(devices) == 0 {
		return 0, errors.Join(errors.New("its context lists no device"), status.Err(opencl.GetContextInfo))
	}
	queue, err := platform.Create(opencl.CreateCommandQueue, vendor, devices[0], 0)
	if err == nil {
		p.spareQueues.Store(context.Vendor(), queue)
	}
	return queue, err
}

// Free frees an SVM or USM allocation, unless the program is doing so.
func (p *Proxy) Free(allocation *registry.Object) error {
	if p.TakeAllocation(allocation.Runtime(), allocation.Vendor()) == nil {
		return nil
	}
	if allocation.Kind() == registry.USM {
		return p.call(opencl.MemBlockingFreeINTEL, allocation.Parent(), uintptr(allocation.Vendor()))
	}
	_ = p.call(opencl.SVMFree, allocation.Parent(), uintptr(allocation.Vendor())) // it returns nothing
	return nil
}
