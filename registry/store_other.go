//go:build race || !amd64

package registry

import "sync/atomic"

func storeRelease(place *atomic.Uint64, value uint64) { place.Store(value) }
