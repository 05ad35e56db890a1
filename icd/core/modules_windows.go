package main

import (
	"time"

	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/loader"
)

// heldRuntime does nothing: on Windows a runtime ends only at termination, when nothing reaches it any more.
type heldRuntime struct{}

func (heldRuntime) beginLoading()                                  {}
func (heldRuntime) endLoading()                                    {}
func (heldRuntime) opened([]*loader.Platform)                      {}
func (heldRuntime) loadedBefore([]*loader.Platform, linker.Module) {}

// watchUnloading keeps a loader that it has no room for, which then never needs a teardown.
func watchUnloading(module linker.Module) {
	if !replaceLoader(0, module.Base) {
		module.Keep()
	}
}

func stopWatching(module linker.ID) { replaceLoader(module.Base, 0) }

func replaceLoader(old, base uintptr) bool {
	for i := range edge.Loaders {
		if edge.Loaders[i].CompareAndSwap(old, base) {
			return true
		}
	}
	return false
}

func unloadCount() uint64 { return edge.Unloads.Load() }

const (
	closingMeansUnloading = true
	// Many programs end straight after FreeLibrary, which would kill the teardown with the driver's locks held.
	teardownDelay = 50 * time.Millisecond
)
