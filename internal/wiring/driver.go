package wiring

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

var releaseFunctions = [...]opencl.Function{
	registry.SubDevice: opencl.ReleaseDevice, registry.Context: opencl.ReleaseContext,
	registry.Queue: opencl.ReleaseCommandQueue, registry.Buffer: opencl.ReleaseMemObject,
	registry.SubBuffer: opencl.ReleaseMemObject, registry.Image: opencl.ReleaseMemObject,
	registry.Pipe: opencl.ReleaseMemObject, registry.Sampler: opencl.ReleaseSampler,
	registry.Program: opencl.ReleaseProgram, registry.Kernel: opencl.ReleaseKernel,
	registry.CommandBuffer: opencl.ReleaseCommandBufferKHR, registry.Semaphore: opencl.ReleaseSemaphoreKHR,
	registry.SVM: opencl.SVMFree, registry.USM: opencl.MemBlockingFreeINTEL,
	registry.Event: opencl.ReleaseEvent, registry.UserEvent: opencl.ReleaseEvent,
}

// PlainlyReleased has the kinds for which PrepareRelease has nothing to do.
const PlainlyReleased = registry.Memory | 1<<registry.Sampler | 1<<registry.Event

// PrepareRelease gives the function that releases some remains, and its arguments. The caller must then call it.
func (p *Proxy) PrepareRelease(remains *registry.Remains) (release opencl.Function, first, second uintptr) {
	release = releaseFunctions[remains.Kind]
	switch remains.Kind {
	case registry.SVM, registry.USM:
		return release, uintptr(remains.Context), uintptr(remains.Vendor)
	case registry.Queue:
		p.watch(*remains)
	case registry.Context:
		p.awaitIdleMarkers(remains.Vendor)
		if queue, made := p.spareQueues.LoadAndDelete(remains.Vendor); made {
			p.releaseOwn(p.Platforms[remains.Runtime], opencl.ReleaseCommandQueue, queue.(uintptr))
		}
		if p.BeforeContextRelease != nil {
			p.BeforeContextRelease(remains.Vendor)
		}
	case registry.SubDevice:
		if remains.MadeBy == opencl.CreateSubDevicesEXT {
			release = opencl.ReleaseDeviceEXT
		}
	}
	return release, uintptr(remains.Vendor), 0
}

// Release gives a dead object's reference back to its driver.
func (p *Proxy) Release(remains registry.Remains) error {
	release, first, second := p.PrepareRelease(&remains)
	status := p.Platforms[remains.Runtime].Call(release, first, second)
	if release == opencl.SVMFree { // it returns nothing
		return nil
	}
	return status.Err(release)
}

// releaseOwn is for what the proxy has made for itself.
func (p *Proxy) releaseOwn(platform *loader.Platform, release opencl.Function, object uintptr) {
	if err := platform.Call(release, object).Err(release); err != nil {
		p.Log.Once("could not release one of the proxy's own objects: %v", err)
	}
}

func enqueueMarker(platform *loader.Platform, queue uintptr) (uintptr, opencl.Status) {
	if platform.Address(opencl.EnqueueMarkerWithWaitList) == 0 {
		return platform.Fetch(opencl.EnqueueMarker, queue)
	}
	return platform.Fetch(opencl.EnqueueMarkerWithWaitList, queue, 0, 0)
}

// stateOf gives an event's execution status, or the error if the driver will not say.
func stateOf(platform *loader.Platform, event uintptr) int32 {
	state, status := loader.Value[int32](platform, opencl.GetEventInfo, opencl.EventStatus, event)
	if status != opencl.Success {
		return int32(status)
	}
	return state
}

func hasEnded(platform *loader.Platform, event uintptr) bool {
	return stateOf(platform, event) <= opencl.Complete
}

// State gives an event's execution status.
func (p *Proxy) State(event *registry.Object) int32 {
	if event.Is(registry.Reclaimed) {
		return opencl.Complete
	}
	return stateOf(p.Platform(event), uintptr(event.Vendor()))
}

// HasEnded reports whether an event's command has succeeded or failed.
func (p *Proxy) HasEnded(event *registry.Object) bool { return p.State(event) <= opencl.Complete }

func (p *Proxy) call(f opencl.Function, o *registry.Object, args ...uintptr) error {
	return p.Platform(o).Call(f, append([]uintptr{uintptr(o.Vendor())}, args...)...).Err(f)
}

// PoCL 3.1 aborts when a failure passes through a command whose event nobody has kept; 7.1 does not.
var abortsOnFailure = regexp.MustCompile(`(?i)pocl [0-6]\.`)

// Fail ends a user event that was never set, and with it the commands that wait for it.
func (p *Proxy) Fail(userEvent *registry.Object) error {
	platform := p.Platform(userEvent)
	if state, status := loader.Value[int32](platform, opencl.GetEventInfo, opencl.EventStatus, uintptr(userEvent.Vendor())); status == opencl.Success && state <= opencl.Complete {
		return nil
	}
	if version, _ := platform.Text(opencl.GetPlatformInfo, opencl.PlatformVersion, platform.ID); userEvent.Awaited() && abortsOnFailure.MatchString(version) {
		return fmt.Errorf("%w: commands wait for a user event that was never set, and this PoCL aborts if it fails", teardown.ErrUnsafe)
	}
	failure := opencl.InvalidOperation
	if err := p.call(opencl.SetUserEventStatus, userEvent, uintptr(failure)); !errors.Is(err, opencl.InvalidOperation) {
		return err
	}
	return nil // it was set after all
}

// Drain waits for all of a queue's commands.
func (p *Proxy) Drain(queue *registry.Object) error {
	// Without a new command, rusticl's clFinish does not wait for those that were already flushed.
	platform := p.Platform(queue)
	if marker, status := enqueueMarker(platform, uintptr(queue.Vendor())); status == opencl.Success {
		defer p.releaseOwn(platform, opencl.ReleaseEvent, marker)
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
		return 0, cmp.Or(status.Err(opencl.GetContextInfo), errors.New("its context lists no device"))
	}
	queue, status := platform.Create(opencl.CreateCommandQueue, vendor, devices[0], 0)
	if status == opencl.Success {
		p.spareQueues.Store(context.Vendor(), queue)
	}
	return queue, status.Err(opencl.CreateCommandQueue)
}

// Free frees an SVM or USM allocation, unless the program is doing so.
func (p *Proxy) Free(allocation *registry.Object) error {
	if p.TakeAllocation(allocation.Runtime(), allocation.Vendor()) == nil {
		return nil
	}
	return p.Release(registry.Remains{
		Kind: allocation.Kind(), Runtime: allocation.Runtime(), Vendor: allocation.Vendor(), Context: allocation.Parent().Vendor(),
	})
}
