//go:build soak

package registry_test

import (
	"runtime"
	"testing"

	"oclproxy.example/oclproxy/registry"
)

// Live objects make the allocator skip serial numbers, so this keeps the directory as full as it gets.
func TestNoHandleRepeatsFor100MillionCreations(t *testing.T) {
	c := registry.New(registry.Options{}).Join()
	for range 1<<16 - 1500 {
		create(t, c, buffer)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var last registry.Handle
	var remains []registry.Remains
	for i := range 100_000_000 {
		spec := buffer
		h, err := c.Create(&spec)
		if err != nil || h <= last {
			t.Fatalf("creation %d gave %#x after %#x: %v", i, h, last, err)
		}
		last = h
		c.DisownHandle(h)
		remains = c.TakeRemains(remains[:0])
	}
	runtime.ReadMemStats(&after)
	if grown := after.TotalAlloc - before.TotalAlloc; grown > 1<<20 {
		t.Errorf("allocated %d bytes", grown)
	}
}
