package main

import (
	"unsafe"

	"oclproxy.example/oclproxy/icd/exitlist"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
)

// heldRuntime learns which modules must be held back at exit. It is empty if exit is left alone.
type heldRuntime struct{ *exitlist.Runtime }

func (r heldRuntime) beginLoading() {
	if r.Runtime != nil {
		r.BeginLoading()
	}
}

func (r heldRuntime) endLoading() {
	if r.Runtime != nil {
		r.EndLoading()
	}
}

func (r heldRuntime) opened(platforms []*loader.Platform) {
	for _, platform := range platforms {
		if r.Runtime != nil {
			r.Vendor(platform.Address(opencl.GetPlatformInfo))
		}
	}
}

func (r heldRuntime) loadedBefore(platforms []*loader.Platform, host linker.Module) {
	var marks []uintptr
	for _, platform := range platforms {
		marks = append(marks, platform.Marks()...)
	}
	if r.Runtime != nil {
		r.LoadedBefore(marks, host, edge.Dispatch)
	}
}

// watchUnloading registers an exit handler in a module's name: with its hidden __dso_handle, a word that points to itself.
func watchUnloading(module linker.Module) {
	if module.Path == "" {
		return
	}
	for _, words := range module.Data() {
		for i := range words {
			if address := uintptr(unsafe.Pointer(&words[i])); words[i] == address {
				exitlist.AddHandler(edge.OnUnload, module.Base, address)
			}
		}
	}
}

// stopWatching has nothing to do, since a handler runs once.
func stopWatching(linker.ID) {}

// unloadCount changes whenever a module is unloaded.
func unloadCount() uint64 {
	_, unloaded := linker.Counts()
	return unloaded
}

const (
	// A module's handlers also run at exit, when nothing is unloaded.
	closingMeansUnloading = false
	teardownDelay         = 0
)
