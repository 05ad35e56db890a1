package main

import (
	"fmt"
	"slices"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// translate holds every object that the call names, and puts the driver's names for them in Swapped. It has no effect
// that letGo does not undo.
func (f *frame) translate() (refused *refusal) {
	for i, p := range f.fn.Params {
		if f.Args[i] == 0 && p.Role != api.Index {
			continue
		}
		switch p.Role {
		case api.Handle:
			refused = f.swap(&f.Swapped[i], p.Kinds, p.Invalid)
		case api.Launched:
			if refused = f.swap(&f.Swapped[i], p.Kinds, p.Invalid); refused == nil {
				refused = f.holdArguments(notedArguments(f.held[len(f.held)-1]))
			}
		case api.List:
			list := f.copyIn(i, f.count(i-1))
			for j := 0; j < len(list) && refused == nil; j++ {
				refused = f.swap(&list[j], p.Kinds, p.Invalid)
			}
		case api.Index:
			refused = f.translateArgument(i)
		case api.Properties:
			list := f.copyIn(i, propertiesLength(f.Args[i]))
			visitProperties(list, func(value *uintptr, kinds registry.Kinds, invalid opencl.Status) {
				if refused == nil {
					refused = f.swap(value, kinds, invalid)
				}
			})
		case api.ImageDesc:
			refused = f.swap(&f.copyIn(i, imageDescWords)[imageDescWords-1], registry.Memory, opencl.InvalidImageDescriptor)
		}
		if refused != nil {
			return refused
		}
	}
	return nil
}

// A cl_image_desc ends with its memory object.
const imageDescWords = 9

// copyIn gives the driver a copy of the words that an argument points to.
func (f *frame) copyIn(index, words int) []uintptr {
	memory := f.copyOf(f.Args[index], words)
	f.Swapped[index] = foreign.Address(memory)
	return memory
}

func (f *frame) copyOf(address uintptr, words int) []uintptr {
	memory := f.lend(words)
	copy(memory, foreign.Slice[uintptr](address, words))
	return memory
}

// swap replaces a handle with the driver's name for its object. NULL stays, for the driver to judge.
func (f *frame) swap(place *uintptr, kinds registry.Kinds, invalid opencl.Status) *refusal {
	if *place == 0 {
		return nil
	}
	o, err := f.hold(*place, kinds)
	if err != nil {
		return &refusal{invalid, err}
	}
	if *place = uintptr(o.Vendor()); o.Is(registry.Reclaimed) {
		f.reclaimed = append(f.reclaimed, reclaimedPlace{place, o})
	}
	return nil
}

func (f *frame) holdArguments(arguments []registry.Handle) *refusal {
	for _, h := range arguments {
		if h <= registry.ArgumentScalar {
			continue
		}
		if _, err := f.hold(uintptr(h), registry.Arguments); err != nil {
			return &refusal{opencl.InvalidKernelArgs, fmt.Errorf("a kernel argument is gone: %w", err)}
		}
	}
	return nil
}

func isDeviceList(key uintptr) bool {
	return key == opencl.PropertyMemDevices || key == opencl.PropertySemaphoreDevices
}

// propertiesLength counts the words of a property list, with its final zero.
func propertiesLength(address uintptr) int {
	word := func(i int) uintptr { return foreign.Slice[uintptr](address, i+1)[i] }
	i := 0
	for word(i) != 0 {
		key := word(i)
		for i++; isDeviceList(key) && word(i) != 0; {
			i++
		}
		i++
	}
	return i + 1
}

// eachProperty yields each key with its value, or with its list of devices. The list may be cut short.
func eachProperty(list []uintptr, visit func(key uintptr, values []uintptr)) {
	for len(list) > 1 && list[0] != 0 {
		key, length, skip := list[0], 1, 2
		if isDeviceList(key) {
			if length = slices.Index(list[1:], 0); length < 0 {
				length = len(list) - 1
			}
			skip = length + 2
		}
		visit(key, list[1:1+length])
		list = list[min(skip, len(list)):]
	}
}

// visitProperties finds the handles in a property list.
func visitProperties(list []uintptr, visit func(value *uintptr, kinds registry.Kinds, invalid opencl.Status)) {
	eachProperty(list, func(key uintptr, values []uintptr) {
		for i := range values {
			if key == opencl.PropertyPlatform {
				visit(&values[i], registry.Platform.Set(), opencl.InvalidPlatform)
			} else if isDeviceList(key) || key == opencl.PropertyMemDevice || key == opencl.PropertyOldMemDevice {
				visit(&values[i], registry.Devices, opencl.InvalidDevice)
			}
		}
	})
}

func sharesWithGraphics(properties uintptr) (shares bool) {
	if properties == 0 {
		return false
	}
	eachProperty(foreign.Slice[uintptr](properties, propertiesLength(properties)), func(key uintptr, values []uintptr) {
		switch key {
		case opencl.PropertyGLContext, opencl.PropertyD3D9Adapter, opencl.PropertyD3D9ExAdapter, opencl.PropertyDXVAAdapter,
			opencl.PropertyD3D10Device, opencl.PropertyD3D11Device, opencl.PropertyVADisplay:
			shares = shares || values[0] != 0
		}
	})
	return shares
}
