package main

import (
	"reflect"
	"runtime"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/registry"
)

// Entering Go through cgo costs more than all else that a creation or release needs. So the edge first calls the
// functions in this file as it would C ones, with no goroutine. They and all that they call must keep to the rules of
// the registry's quick calls, which icd/quickcheck verifies in the built core. They give zero to have the call go the usual way.

func offerQuickCalls() {
	edge.QuickAdopt, edge.QuickCount = 0, 0
	if runtime.GOARCH == "amd64" && !proxy.Settings.Strict && !proxy.Settings.ReclaimAtOnce {
		edge.QuickAdopt, edge.QuickCount = reflect.ValueOf(quickAdopt).Pointer(), reflect.ValueOf(quickCount).Pointer()
	}
}

func quickFunction(id opencl.Function) *api.Function {
	if all := api.Functions; int(id) < len(all) {
		return &all[id]
	}
	return nil
}

// quickAdopt gives the handle for an event or a buffer that a call on a marked object has made.
func quickAdopt(c *registry.Caller, id opencl.Function, first *registry.Object, vendor registry.Vendor, size, flags uint64) registry.Handle {
	t, fn := threadOf(c), quickFunction(id)
	if t == nil || fn == nil || !t.mayPass() || flags&opencl.MemUseHostPointer != 0 {
		return 0
	}
	var spec registry.Spec
	spec.Kind, spec.Runtime, spec.MadeBy, spec.Vendor, spec.Size, spec.Parent = registry.Buffer, first.Runtime(), id, vendor, size, first
	if fn.Makes != registry.Buffer {
		spec.Kind, spec.Traits = registry.Event, wiring.EventTraits(first)
	}
	h, made := c.CreateQuickly(&spec)
	if made {
		t.pass()
	}
	return h
}

// These have something to do even at a release that is not the last.
const flushed = 1 << registry.Queue

// quickCount is a retain or a release. If the object has died, it gives the driver's function that must now be called,
// and its argument.
func quickCount(c *registry.Caller, id opencl.Function, h registry.Handle) (release uintptr, vendor registry.Vendor) {
	fn := quickFunction(id)
	if edge.Gate.Load() != api.GateOpen || fn == nil || len(fn.Params) == 0 {
		return 0, 0
	}
	kinds, change := fn.Params[0].Kinds, int32(+1)
	if fn.Is(api.Releases) {
		kinds, change = kinds&^flushed, -1
		var remains registry.Remains
		if c.EndQuickly(h, kinds&wiring.PlainlyReleased, &remains) {
			if platforms := proxy.Platforms; int(remains.Runtime) < len(platforms) {
				release = platforms[remains.Runtime].Slot(id)
			}
			return max(release, api.QuicklyDone), remains.Vendor
		}
	}
	if c.CountQuickly(h, kinds, change) {
		return api.QuicklyDone, 0
	}
	return 0, 0
}
