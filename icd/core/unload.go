package main

import (
	"slices"
	"sync"
	"unsafe"

	"oclproxy.example/oclproxy/icd/exitlist"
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
	module := linker.Containing(linker.Modules(), address)
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	if !module.Contains(address) || slices.Contains(loaders.present, module.ID) {
		return
	}
	loaders.present = append(loaders.present, module.ID)
	host := loader.Host(module.Path)
	process.host.Store(&host)
	if !edge.HoldsExit || module.Path == "" {
		return
	}
	// A module's handlers are those registered with its hidden __dso_handle, a word that points to itself.
	for _, words := range module.Data() {
		for i := range words {
			if address := uintptr(unsafe.Pointer(&words[i])); words[i] == address {
				exitlist.AddHandler(edge.OnUnload, module.Base, address)
			}
		}
	}
}

// loaderClosing runs inside dlclose, where a driver that loads a kernel would deadlock. It only notes what exists.
func loaderClosing(base uintptr) {
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	before := len(loaders.present)
	loaders.present = slices.DeleteFunc(loaders.present, func(id linker.ID) bool { return id.Base == base })
	if len(loaders.present) > 0 || before == 0 {
		return
	}
	existed := map[registry.Handle]bool{}
	for _, node := range proxy.Registry.Snapshot() {
		if node.Kind == registry.Context || node.Kind == registry.SubDevice {
			existed[node.Handle] = true
		}
	}
	quiet := &silence{upTo: newCallbackID(), decided: make(chan struct{}), earlier: callbacks.silence.Load()}
	callbacks.silence.Store(quiet)
	_, unloaded := linker.Counts()

	proxy.InBackground(func(*registry.Caller) {
		// A module's handlers also run at exit, when nothing is unloaded.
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
	_, now := linker.Counts()
	return now != count
}

// orphans has the contexts and sub-devices that unloaded modules have left. A host can reload a plugin faster than it
// is torn down, so one teardown takes all that have gathered.
var orphans sync.Map

func tearDownOrphans(left map[registry.Handle]bool) {
	for h := range left {
		orphans.Store(h, true)
	}
	gate.turn.Lock()
	defer gate.turn.Unlock()
	chosen := map[registry.Handle]bool{}
	for h := range orphans.Range {
		chosen[h.(registry.Handle)] = true
		orphans.Delete(h)
	}
	if len(chosen) == 0 {
		return
	}
	t := proxy.Teardown(teardown.Departure)
	t.Includes = func(context, object registry.Handle) bool { return chosen[context] || chosen[object] }
	tearDown(t, proxy.Survey(t))
}
