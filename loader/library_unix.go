//go:build unix

package loader

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// library is a shared library. A vendor's is never closed: none that was tried survives being unloaded.
type library uintptr

func (l library) close() { _ = purego.Dlclose(uintptr(l)) }

func openLibrary(path string) (library, error) {
	// The error text is kept for each thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return library(handle), err
}

func (l library) symbol(name string) uintptr {
	address, _ := purego.Dlsym(uintptr(l), name)
	return address
}

// globalSymbol gives what a library's own reference to a name is bound to, if another library got there first.
func globalSymbol(name string) uintptr { return library(purego.RTLD_DEFAULT).symbol(name) }

// registeredVendors is for Windows.
func registeredVendors() []string { return nil }
