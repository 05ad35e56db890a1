package main

import (
	"sync"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
)

func isLayer() bool { return edge.Below[opencl.GetPlatformIDs] != 0 }

// findPlatformsBelow waits for the first call, because a loader cannot list platforms while it sets up its layers.
var findPlatformsBelow = sync.OnceFunc(func() {
	if process.platforms != nil { // a forked child has its parent's
		return
	}
	platforms := loader.Below(edge.Below[:opencl.DispatchSlots])
	platforms = platforms[:min(len(platforms), api.MaxRuntimes)]
	process.platforms, proxy.Platforms = platforms, platforms

	// Teardown goes through the loader, so it can never be unloaded, and must end with the runtime.
	modules := linker.Modules()
	host := linker.Containing(modules, process.layerCaller)
	host.Keep()
	if process.runtime != nil {
		var marks []uintptr
		for _, platform := range platforms {
			marks = append(marks, platform.Marks()...)
		}
		process.runtime.LoadedBefore(marks, host, edge.Dispatch)
	}
})
