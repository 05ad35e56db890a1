package main

/*
#cgo CFLAGS: -D_GNU_SOURCE
#include <stdlib.h>
*/
import "C"

import (
	"unsafe"

	"oclproxy.example/oclproxy/internal/settings"
)

// The core's Go runtime has an environment of its own. The host's is in libc, and the host may have changed it.
func init() {
	settings.Lookup = func(name string) string {
		text := C.CString(name)
		defer C.free(unsafe.Pointer(text))
		return C.GoString(C.secure_getenv(text))
	}
}
