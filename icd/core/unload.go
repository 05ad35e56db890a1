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
		linker.AwaitIdle()
		// A module's handlers also run at exit, when nothing is unloaded.
		_, now := linker.Counts()
		quiet.certain = now != unloaded
		if quiet.certain {
			quiet.earlier = nil
		}
		close(quiet.decided)
		if !quiet.certain || len(existed) == 0 || proxy.Log.Broken() {
			return
		}
		gate.turn.Lock()
		defer gate.turn.Unlock()
		t := proxy.Teardown(teardown.Departure)
		t.Includes = func(context, object registry.Handle) bool { return existed[context] || existed[object] }
		proxy.Survey(t)
		tearDown(t)
	})
}
