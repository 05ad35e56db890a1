package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/icd/python"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

var (
	interpreter *python.Interpreter // nil unless the host is CPython
	// unloadsSeen is the linker's count when return addresses were last known to have kept their meaning.
	unloadsSeen atomic.Uint64
)

// trace has the edge walk the thread's stack, and goes on with f.stack set.
func (f *frame) trace(then func(*frame)) {
	f.Next, f.then, f.afterTrace = api.NextTrace, (*frame).traced, then
}

func (f *frame) traced() {
	addresses := f.Frames[:f.Result]
	if end := slices.Index(addresses, 0); end >= 0 { // Wine walks on past the outermost frame
		addresses = addresses[:end]
	}
	if unloads := unloadCount(); unloadsSeen.Load() != unloads {
		proxy.Recorder.Stacks.ForgetKeys()
		unloadsSeen.Store(unloads)
	}
	key := foreign.Bytes(addresses)
	var interpreted report.Stack
	if interpreter != nil {
		interpreted = interpreter.Frames(proxy.Settings.Strict)
		key = fmt.Append(slices.Clip(key), interpreted)
	}
	f.stack = proxy.Recorder.Stacks.Intern(key, func() report.Stack { return programFrames(addresses, interpreted) })
	bequest.NoteStack(f.stack)
	f.Next = api.NextReturn
	f.afterTrace(f)
}

// programFrames leaves out the proxy and the OpenCL loader. Interpreted frames stand for the interpreter's and the rest.
func programFrames(addresses []uintptr, interpreted report.Stack) (stack report.Stack) {
	locate := linker.Locator()
	for _, address := range addresses {
		module := locate(address)
		if module.Contains(edge.Dispatch) || module.Contains(edge.Core) || module.IsOpenCLLoader() {
			continue
		}
		if len(interpreted) > 0 && module.Contains(interpreter.Address()) {
			break
		}
		if module.Contains(address) {
			// The call instruction lies just before the return address.
			stack = append(stack, report.Frame{Module: modulePath(module), Offset: uint64(address - 1 - module.Base)})
		}
	}
	return append(stack, interpreted...)
}

func modulePath(module linker.Module) string {
	if module.Path == "" {
		path, _ := os.Executable()
		return path
	}
	path, err := filepath.Abs(module.Path)
	if err != nil {
		return module.Path
	}
	return path
}

// noteCounting keeps strict mode's history of an object that is being retained, released or freed.
func (f *frame) noteCounting(o *registry.Object) {
	switch {
	case f.stack == 0 || registry.Permanent.Has(o.Kind()):
	case f.fn.Is(api.Retains):
		o.NoteRetain(f.stack)
	default:
		o.NoteRelease(f.stack)
		if o.Count() == 1 && registry.Memory.Has(o.Kind()) {
			f.noteMappings(o)
		}
	}
}

// noteMappings is for a memory object's last release, which takes its mappings with it.
func (f *frame) noteMappings(memory *registry.Object) {
	for _, h := range memory.Parts() {
		if mapping, err := f.hold(uintptr(h), registry.Mapping.Set()); err == nil {
			node := proxy.Registry.Node(mapping)
			proxy.Recorder.Left(report.Mapped, &node)
			bequest.UpdateSoon()
		}
	}
}
