package main

import (
	"strings"
	"sync/atomic"
	"unsafe"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/exitlist"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/icd/python"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

var (
	edge  *api.Edge
	proxy *wiring.Proxy
	// process is what a forked child's core takes over, by reading this core's memory.
	process processState
	// answerForEdge keeps alive the string that the edge was last given.
	answerForEdge []byte
)

type processState struct {
	forks     uintptr // how many cores came before this one
	platforms []*loader.Platform
	runtime   *exitlist.Runtime // nil if exit is left alone
	// layerCaller is an address in the loader that set the proxy up as a layer.
	layerCaller uintptr
	host        atomic.Pointer[loader.Host]
}

func textForEdge(text string) uintptr {
	answerForEdge = append([]byte(text), 0)
	return foreign.Address(answerForEdge)
}

func start(c *api.Call) {
	growStack()
	edge = foreign.At[api.Edge](c.Args[0])
	chosen, complaints := settings.Read()
	log := report.NewLog(report.Destination(chosen.Log))
	defer log.Recover(func() { c.Result = textForEdge("its core failed to start") })

	parent, parentRegistry := foreign.At[processState](edge.Core), foreign.At[registry.Registry](edge.Registry)
	open, handles := registry.New, &handleSpace{dispatch: edge.Dispatch}
	var parentRuntime *exitlist.Runtime
	if parent == nil {
		for _, complaint := range complaints {
			log.Printf("%v", complaint)
		}
		if err := handles.reserve(); err != nil {
			c.Result = textForEdge(err.Error())
			return
		}
	} else {
		process.forks, process.platforms, parentRuntime = parent.forks+1, parent.platforms, parent.runtime
		process.host.Store(parent.host.Load())
		handles.base = parentRegistry.Base()
		open = func(options registry.Options) *registry.Registry { return registry.Inherit(parentRegistry, options) }
	}

	proxy = wiring.New(chosen, log, handles.options(), open)
	proxy.Platforms, proxy.BeforeContextRelease = process.platforms, forgetErrorCallback
	interpreter = python.Find()
	edge.InspectSocket = uint32(proxy.InspectSocket + 1)
	edge.HoldsExit = !chosen.Observe && !chosen.Disable
	if edge.HoldsExit {
		hooks := exitlist.Hooks{Heard: edge.OnExitHeard, AtExit: edge.AtExit, AtRuntimeExit: edge.AtRuntimeExit, AtQuickExit: edge.AtQuickExit}
		process.runtime = exitlist.NewRuntime(hooks, parentRuntime)
	}
	edge.Core, edge.Registry = uintptr(unsafe.Pointer(&process)), uintptr(unsafe.Pointer(proxy.Registry))
	edge.Gate.Store(api.GateOpen)
}

// loadVendors opens the runtimes that the calling loader would have opened.
func loadVendors(c *api.Call) {
	host := loader.Host(linker.Containing(linker.Modules(), c.Site).Path)
	if isLayer() {
		process.layerCaller = c.Site
		if process.host.Store(&host); proxy.Settings.Disable {
			c.Result = textForEdge("")
		}
		return
	}
	sources := host.Hidden(proxy.Settings)
	if proxy.Settings.Disable {
		c.Result = textForEdge(strings.Join(loader.Libraries(sources), ":"))
		return
	}

	beginLoading()
	defer endLoading()
	platforms, broken := loader.OpenAll(sources)
	for _, err := range broken {
		proxy.Log.Printf("%v", err)
	}
	if len(platforms) > api.MaxRuntimes {
		proxy.Log.Printf("using only the first %d of %d platforms", api.MaxRuntimes, len(platforms))
		platforms = platforms[:api.MaxRuntimes]
	}
	process.platforms, proxy.Platforms = platforms, platforms
	for _, platform := range platforms {
		if process.runtime != nil {
			process.runtime.Vendor(platform.Address(opencl.GetPlatformInfo))
		}
	}
}

func beginLoading() {
	if process.runtime != nil {
		process.runtime.BeginLoading()
	}
}

func endLoading() {
	if process.runtime != nil {
		process.runtime.EndLoading()
	}
}
