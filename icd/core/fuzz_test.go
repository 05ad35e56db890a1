package main

import (
	"slices"
	"testing"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// The list is on the heap, where its address stays good.
var fuzzedList []uintptr

// Each byte makes one property, whose plain values look like keys. A short buffer may cut the list anywhere.
func FuzzPropertyList(f *testing.F) {
	f.Add([]byte{0, 1, 2, 3, 6, 11, 15}, uint8(255))
	f.Add([]byte{10, 0}, uint8(2))
	keys := []uintptr{opencl.PropertyPlatform, opencl.PropertyGLContext, opencl.PropertyMemDevices, opencl.PropertySemaphoreDevices}
	plain := append([]uintptr{0}, keys...)
	f.Fuzz(func(t *testing.T, choices []byte, room uint8) {
		var list []uintptr
		var handles []int
		for _, choice := range choices {
			key, n := keys[choice%4], int(choice/4)
			list = append(list, key)
			switch key {
			case opencl.PropertyGLContext:
				list = append(list, plain[n%len(plain)])
			case opencl.PropertyPlatform:
				handles, list = append(handles, len(list)), append(list, plain[n%len(plain)])
			default:
				for _, device := range keys[:n%len(keys)] {
					handles, list = append(handles, len(list)), append(list, device)
				}
				list = append(list, 0)
			}
		}
		fuzzedList = append(list, 0)
		if got := propertiesLength(foreign.Address(fuzzedList)); got != len(fuzzedList) {
			t.Errorf("%#x has %d words", fuzzedList, got)
		}

		const mark = ^uintptr(0)
		got := slices.Clip(fuzzedList[:min(int(room), len(fuzzedList))])
		want := slices.Clone(got)
		for _, i := range handles {
			if i < len(want) {
				want[i] = mark
			}
		}
		visitProperties(got, func(value *uintptr, _ registry.Kinds, _ opencl.Status) { *value = mark })
		if !slices.Equal(got, want) {
			t.Errorf("got %#x, want %#x", got, want)
		}
	})
}
