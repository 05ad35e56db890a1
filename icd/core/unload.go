package main

import (
	"slices"
	"sync"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// loaders has the modules that have asked the proxy for platforms and are still loaded.
var loaders struct {
	mu      sync.Mutex // guards present
	present []linker.ID
}

// noteLoader asks to hear when the module at an address is unloaded. No loader tells its drivers.
func noteLoader(address uintptr) {
	module := linker.Locator()(address)
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	if !module.Contains(address) || slices.Contains(loaders.present, module.ID) {
		return
	}
	loaders.present = append(loaders.present, module.ID)
	host := loader.Host(module.Path)
	process.host.Store(&host)
	watchUnloading(module)
}

func anyLoader() bool {
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	return len(loaders.present) > 0
}

// loaderClosing runs inside dlclose or FreeLibrary, where a driver that loads a kernel would deadlock. It only notes what exists.
func loaderClosing(base uintptr) {
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	before := len(loaders.present)
	loaders.present = slices.DeleteFunc(loaders.present, func(id linker.ID) bool {
		closing := id.Base == base || base == api.EveryLoader
		if closing {
			stopWatching(id)
		}
		return closing
	})
	if len(loaders.present) > 0 || before == 0 || !tearsDown() {
		return
	}
	existed := proxy.Registry.Roots()
	quiet := &silence{upTo: newCallbackID(), decided: make(chan struct{}), earlier: callbacks.silence.Load()}
	callbacks.silence.Store(quiet)
	unloaded := unloadCount()

	proxy.InBackground(func(*registry.Caller) {
		quiet.certain = unloadedSince(unloaded)
		if quiet.certain {
			quiet.earlier = nil
		}
		close(quiet.decided)
		if quiet.certain && !proxy.Log.Broken() {
			tearDownOrphans(existed)
		}
	})
}

// awaitingLinker lets one goroutine at a time block a thread in the dynamic linker.
var awaitingLinker sync.Mutex

func unloadedSince(count uint64) bool {
	awaitingLinker.Lock()
	defer awaitingLinker.Unlock()
	linker.AwaitIdle()
	return reallyUnloaded(count)
}

// orphans has the contexts and sub-devices that unloaded modules have left. A host can reload a plugin faster than it
// is torn down, so one teardown takes all that have gathered.
var orphans struct {
	mu    sync.Mutex // guards roots
	roots []registry.Handle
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
	if len(t.Roots) == 0 {
		return
	}
	nodes := proxy.Survey(t)
	bequest.Update(t.Roots...)
	tearDown(t, nodes)
}
