package main

import (
	"slices"
	"sync"

	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
)

// layerState changes only while no loader can call the proxy.
type layerState struct {
	// below is the table that the loader gave the proxy, or nil if the proxy is no layer.
	below  []uintptr
	loader linker.Module
}

func isLayer() bool { return process.layer.below != nil }

// becomeLayer reports whether the proxy is to wrap a loader's platforms. It does so for one loader at a time, and not
// if it is among that loader's drivers.
func becomeLayer(below []uintptr, site uintptr) bool {
	if proxy.Settings.Disable || process.hasPlatforms && !isLayer() || anyLoader() {
		return false
	}
	process.layer = layerState{make([]uintptr, opencl.DispatchSlots), linker.Locator()(site)}
	copy(process.layer.below, below)
	noteLoader(site)
	return true
}

// findPlatformsBelow waits for the first call, because a loader cannot list platforms while it sets up its layers.
var findPlatformsBelow = sync.OnceFunc(func() {
	if process.hasPlatforms { // a forked child has its parent's
		return
	}
	if len(proxy.Settings.Vendors) > 0 {
		openVendors(loader.Discover(proxy.Settings.Vendors))
		return
	}
	platforms, host := loader.Below(process.layer.below), process.layer.loader
	process.runtime.loadedBefore(platforms, host)
	// Teardown can outlast the loader only by going round it, and must not go round another layer.
	elsewhere := func(function uintptr) bool { return function != 0 && !host.Contains(function) }
	if direct := directly(platforms); len(direct) == len(platforms) && !slices.ContainsFunc(process.layer.below, elsewhere) {
		platforms = direct
	} else {
		host.Keep()
	}
	usePlatforms(platforms)
})

// directly opens the libraries of a loader's platforms, as far as they can be found.
func directly(platforms []*loader.Platform) (direct []*loader.Platform) {
	locate := linker.Locator()
	for _, platform := range platforms {
		for _, mark := range platform.Marks() {
			if vendor := locate(mark); vendor.Path != "" && !vendor.IsOpenCLLoader() {
				if opened, err := platform.In(vendor.Path); err == nil {
					direct = append(direct, opened)
					break
				}
			}
		}
	}
	return direct
}

// throughLoader is for what a loader answers or judges by itself: functions by name, and calls that name no object.
func throughLoader(p *loader.Platform) *loader.Platform {
	if !isLayer() || len(proxy.Settings.Vendors) > 0 {
		return p
	}
	return p.Through(process.layer.below)
}
