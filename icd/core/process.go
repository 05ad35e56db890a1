package main

import (
	"os"
	"strings"
	"sync/atomic"
	"unsafe"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/icd/python"
	"oclproxy.example/oclproxy/internal/estate"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/internal/wiring"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

var (
	edge  *api.Edge
	proxy *wiring.Proxy
	// bequest is nil unless `oclproxy run` is to report for a Windows process.
	bequest *estate.Writer
	// process is what a forked child's core takes over, by reading this core's memory.
	process processState
	// answerForEdge keeps alive the string that the edge was last given.
	answerForEdge []byte
)

type processState struct {
	forks     uintptr // how many cores came before this one
	platforms []*loader.Platform
	// hasPlatforms is set once they have been looked for.
	hasPlatforms bool
	runtime      heldRuntime
	// below is the table of a loader that has made the proxy a layer, if one has.
	below atomic.Pointer[[]uintptr]
	host  atomic.Pointer[loader.Host]
}

func textForEdge(text string) uintptr {
	answerForEdge = append([]byte(text), 0)
	return foreign.Address(answerForEdge)
}

func start(c *api.Call) {
	prepareRuntime()
	edge = foreign.At[api.Edge](c.Args[0])
	chosen, complaints := settings.Read()
	log := report.NewLog(report.Destination(chosen.Log))
	defer log.Recover(func() { c.Result = textForEdge("its core failed to start") })

	parent, parentRegistry := foreign.At[processState](edge.Core), foreign.At[registry.Registry](edge.Registry)
	open, handles := registry.New, &handleSpace{dispatch: edge.Dispatch}
	if parent == nil {
		for _, complaint := range complaints {
			log.Printf("%v", complaint)
		}
		if err := handles.reserve(); err != nil {
			c.Result = textForEdge(err.Error())
			return
		}
	} else {
		process.forks, process.platforms, process.runtime = parent.forks+1, parent.platforms, parent.runtime
		process.hasPlatforms = parent.hasPlatforms
		process.host.Store(parent.host.Load())
		process.below.Store(parent.below.Load())
		handles.base = parentRegistry.Base()
		open = func(options registry.Options) *registry.Registry { return registry.Inherit(parentRegistry, options) }
	}

	proxy = wiring.New(chosen, log, handles.options(), open)
	proxy.Platforms, proxy.BeforeContextRelease = process.platforms, forgetErrorCallback
	interpreter = python.Find()
	edge.InspectSocket = uint32(proxy.InspectSocket + 1)
	prepareEnding()
	offerQuickCalls()
	edge.Core, edge.Registry = uintptr(unsafe.Pointer(&process)), uintptr(unsafe.Pointer(proxy.Registry))
	edge.Gate.Store(api.GateOpen)
}

// loadVendors opens the runtimes that the calling loader would have opened.
func loadVendors(c *api.Call) {
	if isLayer() {
		return
	}
	sources := loader.Host(linker.Locator()(c.Site).Path).Hidden(proxy.Settings)
	if proxy.Settings.Disable {
		c.Result = textForEdge(strings.Join(loader.Libraries(sources), string(os.PathListSeparator)))
		return
	}
	openVendors(sources)
}

func openVendors(sources []loader.Source) {
	process.runtime.beginLoading()
	defer process.runtime.endLoading()
	platforms, broken := loader.OpenAll(sources)
	for _, err := range broken {
		proxy.Log.Printf("%v", err)
	}
	usePlatforms(platforms)
	process.runtime.opened(process.platforms)
}

func usePlatforms(platforms []*loader.Platform) {
	if len(platforms) > api.MaxRuntimes {
		proxy.Log.Printf("using only the first %d of %d platforms", api.MaxRuntimes, len(platforms))
		platforms = platforms[:api.MaxRuntimes]
	}
	process.platforms, proxy.Platforms, process.hasPlatforms = platforms, platforms, true
}
