package linker

/*
#cgo CFLAGS: -D_GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
*/
import "C"

import (
	"debug/elf"
	"slices"
	"strings"
	"unsafe"

	"oclproxy.example/oclproxy/internal/foreign"
)

// Module is a copy of a loaded module's headers. Only Pin makes its memory safe to read.
type Module struct {
	ID
	segments []elf.Prog64
}

// Containing finds the module that an address lies in. If there is none, it gives one that contains nothing.
func Containing(modules []Module, address uintptr) Module {
	if i := slices.IndexFunc(modules, func(m Module) bool { return m.Contains(address) }); i >= 0 {
		return modules[i]
	}
	return Module{}
}

// Locator gives Containing for the modules that are loaded now.
func Locator() func(address uintptr) Module {
	modules := Modules()
	return func(address uintptr) Module { return Containing(modules, address) }
}

// Contains reports whether an address lies in the module.
func (m Module) Contains(address uintptr) bool {
	return slices.ContainsFunc(m.segments, func(s elf.Prog64) bool {
		return elf.ProgType(s.Type) == elf.PT_LOAD && uint64(address-m.Base)-s.Vaddr < s.Memsz
	})
}

// IsOpenCLLoader reports whether a library's name is that of an OpenCL loader.
func IsOpenCLLoader(name string) bool { return strings.HasPrefix(name, "libOpenCL.") }

// Data views the module's writable segments as words.
func (m Module) Data() (data [][]uintptr) {
	for _, s := range m.segments {
		if elf.ProgType(s.Type) == elf.PT_LOAD && elf.ProgFlag(s.Flags)&elf.PF_W != 0 {
			start := (m.Base + uintptr(s.Vaddr) + wordSize - 1) &^ (wordSize - 1)
			end := m.Base + uintptr(s.Vaddr+s.Memsz)
			data = append(data, foreign.Slice[uintptr](start, int((end-start)/wordSize)))
		}
	}
	return data
}

const wordSize = unsafe.Sizeof(uintptr(0))

// open finds a module that is loaded already. It waits for any dlopen or dlclose on another thread.
func open(name string) (id ID, unpin func(), found bool) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	handle := C.dlopen(text, C.RTLD_LAZY|C.RTLD_NOLOAD)
	if handle == nil {
		C.dlerror()
		return ID{}, nil, false
	}
	link := (*C.struct_link_map)(handle)
	return ID{C.GoString(link.l_name), uintptr(link.l_addr)}, func() { C.dlclose(handle) }, true
}

// Pin runs use while the module is wholly loaded and cannot be unloaded, and not at all if it is gone.
func (m Module) Pin(use func(Pinned)) {
	id, unpin, found := open(m.Path)
	if !found {
		return
	}
	defer unpin()
	if id == m.ID {
		use(Pinned{m})
	}
}

// Keep stops the module from ever being unloaded.
func (m Module) Keep() { open(m.Path) }

// AwaitIdle returns once no other thread is in dlopen or dlclose.
func AwaitIdle() {
	var info C.Dl_info
	C.dladdr(nil, &info)
}

// Symbol gives the address that the program binds a name to, or zero.
func Symbol(name string) uintptr {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	defer C.dlerror()
	return uintptr(C.dlsym(nil, text))
}
