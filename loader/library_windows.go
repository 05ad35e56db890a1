package loader

import "golang.org/x/sys/windows"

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
