package linker

/*
#include <windows.h>

// Through cgo and not LazyProc, whose first use holds a lock while it waits for the loader's.
static DWORD WINAPI nothing(void *unused) { return 0; }

static void await_new_thread(void) {
	HANDLE thread = CreateThread(NULL, 0, nothing, NULL, 0, NULL);
	if (thread) WaitForSingleObject(thread, INFINITE), CloseHandle(thread);
}

static uintptr_t module_at(uintptr_t address, DWORD flags) {
	HMODULE module = NULL;
	GetModuleHandleExW(flags | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (void *)address, &module);
	return (uintptr_t)module;
}

static DWORD path_of(uintptr_t module, WCHAR *path, DWORD room) { return GetModuleFileNameW((HMODULE)module, path, room); }
*/
import "C"

import (
	"strings"

	"golang.org/x/sys/windows"
)

// Module is a loaded DLL, or the program.
type Module struct{ ID }

func baseOf(address uintptr) uintptr {
	return uintptr(C.module_at(C.uintptr_t(address), C.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT))
}

// Locator gives a function that finds the module that an address lies in, or one that contains nothing.
func Locator() func(address uintptr) Module {
	path := make([]uint16, windows.MAX_LONG_PATH)
	return func(address uintptr) Module {
		base := baseOf(address)
		if base == 0 {
			return Module{}
		}
		length := C.path_of(C.uintptr_t(base), (*C.WCHAR)(&path[0]), C.DWORD(len(path)))
		return Module{ID{windows.UTF16ToString(path[:length]), base}}
	}
}

// Contains reports whether an address lies in the module.
func (m Module) Contains(address uintptr) bool { return m.Base != 0 && baseOf(address) == m.Base }

// IsOpenCLLoader reports whether a library's name is that of an OpenCL loader.
func IsOpenCLLoader(name string) bool { return strings.EqualFold(name, "OpenCL.dll") }

// Keep stops the module from ever being unloaded.
func (m Module) Keep() { C.module_at(C.uintptr_t(m.Base), C.GET_MODULE_HANDLE_EX_FLAG_PIN) }

// AwaitIdle returns once no other thread is in LoadLibrary or FreeLibrary, as no thread starts until then.
func AwaitIdle() { C.await_new_thread() }

// Symbol gives zero: Windows has no scope in which all modules' names are found.
func Symbol(string) uintptr { return 0 }
