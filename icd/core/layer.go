package main

import (
	"slices"
	"sync"

	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
)

func isLayer() bool { return process.below.Load() != nil }

// becomeLayer reports whether the proxy is to wrap a loader's platforms. It does not if it is wrapping them already, as
// another of that loader's layers or as a driver.
func becomeLayer(table []uintptr, site uintptr) bool {
	below := make([]uintptr, opencl.DispatchSlots)
	copy(below, table)
	return !proxy.Settings.Disable && (!process.hasPlatforms || isLayer()) && noteLoader(site, below)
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
	loaders.mu.Lock()
	first := loaders.present[0]
	loaders.mu.Unlock()
	platforms, host := loader.Below(first.below), linker.Locator()(first.site)
	process.runtime.loadedBefore(platforms, host)
	// Teardown can outlast the loader only by going round it, and must not go round another layer.
	elsewhere := func(function uintptr) bool { return function != 0 && !host.Contains(function) }
	if direct := directly(platforms); len(direct) == len(platforms) && !slices.ContainsFunc(first.below, elsewhere) {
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
	return p.Through(*process.below.Load())
}
