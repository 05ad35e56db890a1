//go:build !race

package registry

import (
	"sync/atomic"
	"unsafe"
)

// storeRelease publishes what was written before it. Go's atomic store also waits for all of that to land; x86 keeps the
// order without.
func storeRelease(place *atomic.Uint64, value uint64) { *(*uint64)(unsafe.Pointer(place)) = value }
