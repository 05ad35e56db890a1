package main

import (
	"bytes"
	"slices"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// prepareQuery arranges for an answer to be rewritten. It reports whether it has ended the call by answering itself.
func (f *frame) prepareQuery() (answered bool) {
	at := f.fn.Find(api.QueryName)
	name, room, value, sizeAt := opencl.Query(f.Args[at]), f.Args[at+1], f.Args[at+2], at+3
	query, rewritten := api.Queries[name]
	if !rewritten {
		return false
	}
	if query.Answer == api.ExtensionNames || query.Answer == api.ExtensionVersions {
		visible, changed := f.visibleExtensions(name, query.Answer, slices.Clone(f.Swapped[:at]))
		if changed {
			f.conclude(uintptr(giveAnswer(visible, room, value, f.Args[sizeAt])))
		}
		return changed
	}
	if value == 0 {
		return false
	}
	if f.Args[sizeAt] == 0 {
		f.Swapped[sizeAt] = foreign.Address(f.lend(1))
	}
	f.onSuccess(func() { f.rewrite(query, value, min(room, *foreign.At[uintptr](f.Swapped[sizeAt]))) })
	return false
}

func (f *frame) rewrite(query api.Query, value, size uintptr) {
	recognize := func(place *uintptr, kinds registry.Kinds, _ opencl.Status) {
		*place = uintptr(proxy.Recognize(f.caller, f.runtime, f.first, registry.Vendor(*place), kinds))
	}
	words := foreign.Slice[uintptr](value, int(size/wordSize))
	switch query.Answer {
	case api.Handles:
		for i := range words {
			recognize(&words[i], query.Kinds, 0)
		}
	case api.PropertyList:
		visitProperties(words, recognize)
	case api.ReferenceCount:
		// The driver counts the proxy's one reference, and perhaps some of its own.
		if count := foreign.At[uint32](value); size >= 4 && *count > 0 {
			*count += f.first.Count() - 1
		}
	}
}

// giveAnswer follows the rules of every clGet...Info function.
func giveAnswer(answer []byte, room, value, size uintptr) opencl.Status {
	if value != 0 && room < uintptr(len(answer)) {
		return opencl.InvalidValue
	}
	copy(foreign.Slice[byte](value, len(answer)), answer)
	foreign.Store(size, uintptr(len(answer)))
	return opencl.Success
}

// visibleExtensions gives a list of extensions without the hidden ones, and whether it had any.
func (f *frame) visibleExtensions(name opencl.Query, shape api.Answer, subject []uintptr) (visible []byte, changed bool) {
	if shape == api.ExtensionVersions {
		all, _ := loader.Values[opencl.NameVersion](f.platform(), f.fn.ID, name, subject...)
		count := len(all)
		kept := slices.DeleteFunc(all, func(e opencl.NameVersion) bool { return api.Hidden[e.String()] })
		return foreign.Bytes(kept), len(kept) < count
	}
	all, _ := loader.Values[byte](f.platform(), f.fn.ID, name, subject...)
	for extension := range bytes.SplitAfterSeq(bytes.TrimSuffix(all, []byte{0}), []byte(" ")) {
		if api.Hidden[string(bytes.TrimSpace(extension))] {
			changed = true
		} else {
			visible = append(visible, extension...)
		}
	}
	return append(visible, 0), changed
}
