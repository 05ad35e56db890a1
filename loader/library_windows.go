package loader

import (
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// library is a DLL. A vendor's is never closed.
type library windows.Handle

func openLibrary(path string) (library, error) {
	handle, err := windows.LoadLibrary(path)
	return library(handle), err
}

func (l library) close() { _ = windows.FreeLibrary(windows.Handle(l)) }

func (l library) symbol(name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(l), name)
	return address
}

// A DLL's references to its own functions cannot be bound elsewhere.
func globalSymbol(string) uintptr { return 0 }

// registeredVendors lists the DLLs that are enabled under Khronos's key.
func registeredVendors() (paths []string) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Khronos\OpenCL\Vendors`, registry.QUERY_VALUE)
	if err != nil {
		return nil
	}
	defer key.Close()
	names, _ := key.ReadValueNames(0)
	for _, name := range names {
		if disabled, _, err := key.GetIntegerValue(name); err == nil && disabled == 0 {
			paths = append(paths, name)
		}
	}
	return paths
}
