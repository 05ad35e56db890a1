//go:build linux

package exitlist

import (
	"slices"
	"strings"
	"sync"

	"oclproxy.example/oclproxy/icd/linker"
)

// Hooks are C functions of the edge.
type Hooks struct {
	// Heard is an exit handler that calls Hold. AtExit is __cxa_atexit, but registers Heard after each handler.
	Heard, AtExit uintptr
	// AtRuntimeExit is AtExit until exit is heard. AtQuickExit stands in for __cxa_at_quick_exit.
	AtRuntimeExit, AtQuickExit uintptr
}

// Runtime knows which modules belong to the vendors' runtimes: those that appear during a call that may load some,
// and all that they need.
type Runtime struct {
	hooks Hooks

	mu      sync.Mutex // guards the next five. It is never held while waiting for the dynamic linker.
	loading int        // calls in flight that may load
	loaded  uint64     // the linker's count at the last look
	seen    map[linker.ID]bool
	claimed map[linker.ID]bool
	modules []linker.Module // each after those that it needs

	// Only the exiting thread uses the rest.
	list        list
	stopped     map[linker.ID]bool
	handlers    []entry   // first to run first
	destructors []uintptr // last to run first
}

// NewRuntime starts from the modules that a parent process had found, if any.
func NewRuntime(hooks Hooks, parent *Runtime) *Runtime {
	r := &Runtime{hooks: hooks, claimed: map[linker.ID]bool{}, stopped: map[linker.ID]bool{}}
	if parent != nil {
		r.modules = slices.Clone(parent.modules)
	} else {
		// The program's own handlers must not run unannounced either, on whichever thread exits.
		linker.Modules()[0].Pin(func(program linker.Pinned) {
			program.Rebind("__cxa_atexit", hooks.AtExit)
			program.Rebind("__cxa_at_quick_exit", hooks.AtQuickExit)
		})
	}
	for _, m := range r.modules {
		r.claimed[m.ID] = true
	}
	return r
}

// BeginLoading goes before a call that may load modules, and EndLoading after it.
func (r *Runtime) BeginLoading() { r.look(+1) }

// EndLoading takes on the modules that have appeared.
func (r *Runtime) EndLoading() { r.look(-1) }

func (r *Runtime) look(change int) {
	loaded, _ := linker.Counts()
	r.mu.Lock()
	unchanged := loaded == r.loaded
	if unchanged {
		r.loading += change
	}
	r.mu.Unlock()
	if unchanged {
		return
	}
	modules := linker.Modules()
	appeared := r.sort(modules, loaded, change)
	for _, m := range appeared {
		r.adopt(modules, m, true)
	}
	if len(appeared) > 0 {
		r.listen()
	}
}

// sort notes what is loaded now, forgets what is not, and gives what has appeared while a call was loading.
func (r *Runtime) sort(modules []linker.Module, loaded uint64, change int) (appeared []linker.Module) {
	r.mu.Lock()
	defer r.mu.Unlock()
	present := map[linker.ID]bool{}
	for _, m := range modules {
		present[m.ID] = true
		if !r.seen[m.ID] && r.loading > 0 {
			appeared = append(appeared, m)
		}
	}
	r.loading += change
	if loaded < r.loaded { // another thread has looked since
		return appeared
	}
	r.seen, r.loaded = present, loaded
	r.modules = slices.DeleteFunc(r.modules, func(m linker.Module) bool {
		if !present[m.ID] {
			delete(r.claimed, m.ID)
		}
		return !present[m.ID]
	})
	return appeared
}

// Vendor takes on a vendor's library, which the host may have loaded first.
func (r *Runtime) Vendor(address uintptr) {
	modules := linker.Modules()
	r.adopt(modules, linker.Containing(modules, address), false)
	r.listen()
}

// LoadedBefore takes on runtimes that a loader opened before it opened the proxy as a layer, given addresses in their
// libraries and one in the proxy. All that was loaded between the first of them and the proxy came with them.
func (r *Runtime) LoadedBefore(marks []uintptr, loader linker.Module, proxy uintptr) {
	modules, between := linker.Modules(), false
	for _, m := range modules {
		isVendor := slices.ContainsFunc(marks, m.Contains)
		if between = (between || isVendor) && !m.Contains(proxy); between || isVendor {
			r.adopt(modules, m, !isVendor)
		}
	}
	if loader.IsOpenCLLoader() && r.claim(loader) {
		r.mu.Lock()
		r.modules = append(r.modules, loader)
		r.mu.Unlock()
	}
	r.listen()
}

func isLibc(name string) bool { return strings.HasPrefix(name, "libc.so") }

// belongsToHost is true of what must end in its own time, whoever needs it.
func belongsToHost(m linker.Module) bool {
	name := m.Name()
	return m.Path == "" || isLibc(name) || m.IsOpenCLLoader() || strings.HasPrefix(name, "ld-linux")
}

// adopt takes on a module and all that it needs. If it only happened to appear, another thread of the host may have
// opened it; one that links to the OpenCL loader is taken to be that.
func (r *Runtime) adopt(modules []linker.Module, m linker.Module, happened bool) {
	if belongsToHost(m) {
		return
	}
	m.Pin(func(pinned linker.Pinned) {
		needed := pinned.Needed()
		if happened && slices.ContainsFunc(needed, linker.IsOpenCLLoader) || !r.claim(m) {
			return
		}
		pinned.Rebind("__cxa_atexit", r.hooks.AtRuntimeExit)
		for _, name := range needed {
			if dependency, found := linker.Resolve(modules, name); found {
				r.adopt(modules, dependency, false)
			}
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.modules = append(r.modules, m)
	})
}

func (r *Runtime) claim(m linker.Module) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	first := !r.claimed[m.ID]
	r.claimed[m.ID] = true
	return first
}

// Hold takes the runtime's exit handlers and destructors away from exit. The exiting thread calls it whenever there
// may be more. After an error nothing has been touched.
func (r *Runtime) Hold() error {
	if r.list.head == nil {
		var err error
		if r.list, err = findList(); err != nil {
			return err
		}
	}
	// The copies of Heard go first: one that is registered from here on may follow a handler that this misses.
	r.list.take(func(handle uintptr) bool { return handle == r.hooks.Heard })
	r.look(0)
	r.mu.Lock()
	modules := slices.Clone(r.modules)
	r.mu.Unlock()

	for _, m := range modules {
		if r.stopped[m.ID] {
			continue
		}
		m.Pin(func(pinned linker.Pinned) {
			pinned.Keep() // its code is still to be run, whoever closes it meanwhile
			r.stopped[m.ID], r.destructors = true, append(r.destructors, pinned.TakeDestructors()...)
		})
	}
	modules = slices.DeleteFunc(modules, func(m linker.Module) bool { return !r.stopped[m.ID] })
	ours := map[uintptr]bool{}
	taken := r.list.take(func(handle uintptr) bool {
		if _, known := ours[handle]; !known {
			ours[handle] = linker.Containing(modules, handle).Contains(handle)
		}
		return ours[handle]
	})
	r.handlers = append(taken, r.handlers...)
	return nil
}

// LetGo gives exit all that was held, to run next: the handlers, then the destructors, then the C function last.
func (r *Runtime) LetGo(last uintptr) {
	AddHandler(last, 0, 0)
	for _, destructor := range r.destructors {
		AddHandler(destructor, 0, 0)
	}
	r.list.restore(r.handlers)
}

// listen registers Heard with its own address as its DSO handle, as AtExit does, so that Hold can find the copies.
func (r *Runtime) listen() { AddHandler(r.hooks.Heard, 0, r.hooks.Heard) }
