package main

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"oclproxy.example/oclproxy/icd/exitlist"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// loaders has the modules that have asked the proxy for platforms and are still loaded.
var loaders struct {
	mu      sync.Mutex // guards changes
	present atomic.Pointer[[]linker.Module]
	edge    linker.Module
}

func presentLoaders() []linker.Module {
	if present := loaders.present.Load(); present != nil {
		return *present
	}
	return nil
}

// inProgram is false for an address in the proxy or in an OpenCL loader that is a library of its own.
func inProgram(address uintptr) bool {
	present := presentLoaders()
	if len(present) > 0 && loaders.edge.Contains(address) {
		return false
	}
	return !strings.HasPrefix(linker.Containing(present, address).Name(), "libOpenCL.")
}

// noteLoader asks to hear when the module at an address is unloaded. No loader tells its drivers.
func noteLoader(address uintptr) {
	modules := linker.Modules()
	module := linker.Containing(modules, address)
	loaders.mu.Lock()
	defer loaders.mu.Unlock()
	present := presentLoaders()
	if !module.Contains(address) || slices.ContainsFunc(present, func(m linker.Module) bool { return m.ID == module.ID }) {
		return
	}
	if loaders.present.Load() == nil {
		loaders.edge = linker.Containing(modules, edge.Dispatch)
	}
	present = append(slices.Clip(present), module)
	loaders.present.Store(&present)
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
	before := presentLoaders()
	left := slices.DeleteFunc(slices.Clone(before), func(m linker.Module) bool { return m.Base == base })
	loaders.present.Store(&left)
	if len(left) > 0 || len(before) == 0 {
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
		noteIdleQueues()
		tearDown(teardown.Departure, func(context, object registry.Handle) bool { return existed[context] || existed[object] })
	})
}
