package main

import (
	"slices"
	"sync"
	"time"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// loaders has the modules that have asked the proxy for platforms, or made it a layer, and are still loaded.
var loaders struct {
	mu      sync.Mutex // guards present
	present []presentLoader
}

type presentLoader struct {
	linker.ID
	site  uintptr
	below []uintptr // the table that it gave the proxy as a layer, if it did
}

// noteLoader asks to hear when the module at an address is unloaded, since no loader tells its drivers. It reports
// whether the module is new.
func noteLoader(address uintptr, below []uintptr) bool {
	module := linker.Locator()(address)
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	if !module.Contains(address) || slices.ContainsFunc(loaders.present, func(l presentLoader) bool { return l.ID == module.ID }) {
		return false
	}
	loaders.present = append(loaders.present, presentLoader{module.ID, address, below})
	host := loader.Host(module.Path)
	process.host.Store(&host)
	if below != nil {
		process.below.Store(&below)
	}
	watchUnloading(module)
	return true
}

// loaderClosing runs inside dlclose or FreeLibrary, where a driver that loads a kernel would deadlock. It only notes what exists.
func loaderClosing(base uintptr) {
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	before := len(loaders.present)
	loaders.present = slices.DeleteFunc(loaders.present, func(l presentLoader) bool {
		if l.Base == base || base == api.EveryLoader {
			stopWatching(l.ID)
			return true
		}
		if l.below != nil {
			process.below.Store(&l.below)
		}
		return false
	})
	if len(loaders.present) > 0 || before == 0 || !tearsDown() {
		return
	}
	existed, count := proxy.Registry.Roots(), unloadCount()
	quiet := &silence{upTo: newCallbackID(), decided: make(chan struct{}), earlier: callbacks.silence.Load()}
	if closingMeansUnloading {
		quiet.decide(true)
	}
	callbacks.silence.Store(quiet)

	proxy.InBackground(func(*registry.Caller) {
		if awaitLinker(); !closingMeansUnloading {
			quiet.decide(unloadCount() != count)
		}
		if quiet.certain && !proxy.Log.Broken() {
			time.Sleep(teardownDelay)
			tearDownOrphans(existed)
		}
	})
}

// awaitingLinker lets one goroutine at a time block a thread in the dynamic linker.
var awaitingLinker sync.Mutex

func awaitLinker() {
	awaitingLinker.Lock()
	defer awaitingLinker.Unlock()
	linker.AwaitIdle()
}

// orphans has the contexts and sub-devices that unloaded modules have left. A host can reload a plugin faster than it
// is torn down, so one teardown takes all that have gathered.
var orphans struct {
	mu    sync.Mutex // guards roots
	roots []registry.Handle
	// abandoned is set, with the gate's turn, when a Windows process is about to kill the thread that would tear down.
	abandoned bool
}

func tearDownOrphans(left []registry.Handle) {
	orphans.mu.Lock()
	orphans.roots = append(orphans.roots, left...)
	orphans.mu.Unlock()

	gate.turn.Lock()
	defer gate.turn.Unlock()
	t := proxy.Teardown(teardown.Departure)
	orphans.mu.Lock()
	t.Roots, orphans.roots = orphans.roots, nil
	orphans.mu.Unlock()
	if len(t.Roots) == 0 || orphans.abandoned {
		return
	}
	nodes := proxy.Survey(t)
	bequest.Update(proxy.Surveyed()...)
	tearDown(t, nodes)
}
