package main

import (
	"errors"
	"slices"
	"unsafe"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

const wordSize = unsafe.Sizeof(uintptr(0))

func notedArguments(kernel *registry.Object) []registry.Handle {
	notes := kernel.Notes().Arguments()
	arguments := make([]registry.Handle, len(notes))
	for i := range notes {
		arguments[i] = registry.Handle(notes[i].Load())
	}
	return arguments
}

// translateArgument is for the functions that set a kernel's argument, given where the index is.
func (f *frame) translateArgument(at int) (refused *refusal) {
	kernel, index := f.first, f.count(at)
	if kernel == nil {
		return nil
	}
	notes := kernel.Notes().Arguments()
	note, previous := registry.ArgumentUnknown, registry.ArgumentUnknown
	if index < len(notes) {
		previous = registry.Handle(notes[index].Load())
		f.onSuccess(func() { notes[index].Store(uintptr(note)) })
	}
	if i := f.fn.Find(api.Argument); i >= 0 {
		note, refused = f.swapArgument(&f.Swapped[i], f.Args[i-1], previous, func() bool { return f.takesNumber(kernel, index) })
	}
	return refused
}

// swapArgument points bytes at the driver's name for the object, if they hold a handle, and gives what to note.
//
// Nothing in the call tells a handle from a number that has the same value. What the argument was last set to, and
// the kernel's own description where the driver has one, decide.
func (f *frame) swapArgument(bytes *uintptr, size uintptr, previous registry.Handle, takesNumber func() bool) (registry.Handle, *refusal) {
	if size != wordSize || *bytes == 0 {
		return registry.ArgumentUnknown, nil
	}
	value := *foreign.At[registry.Handle](*bytes)
	if value == 0 {
		return registry.ArgumentUnknown, nil
	}
	if !proxy.Registry.Issued(value) || previous <= registry.ArgumentScalar && takesNumber() {
		return registry.ArgumentScalar, nil
	}
	o, err := f.hold(uintptr(value), registry.Arguments)
	if err != nil && previous == registry.ArgumentScalar {
		return registry.ArgumentScalar, nil
	}
	if err != nil {
		return 0, &refusal{invalidArgument(err), err}
	}
	vendor := f.lend(1)
	vendor[0], *bytes = uintptr(o.Vendor()), foreign.Address(vendor)
	return value, nil
}

func invalidArgument(err error) opencl.Status {
	if fault, ok := errors.AsType[*registry.Fault](err); ok {
		switch fault.Object.Kind {
		case registry.Sampler:
			return opencl.InvalidSampler
		case registry.Queue:
			return opencl.InvalidDeviceQueue
		}
	}
	return opencl.InvalidMemObject
}

// The built-in types that are as wide as a handle. A name that the program defined could stand for anything.
var numberTypes = []string{
	"long", "ulong", "unsigned long", "double", "int2", "uint2", "float2", "short4", "ushort4", "half4", "char8", "uchar8",
}

func (f *frame) takesNumber(kernel *registry.Object, index int) bool {
	name, _ := f.platform().Text(opencl.GetKernelArgInfo, opencl.KernelArgTypeName, uintptr(kernel.Vendor()), uintptr(index))
	return slices.Contains(numberTypes, name)
}

// prepareNativeKernel copies the argument block, in which the driver expects its own memory objects.
func (f *frame) prepareNativeKernel() *refusal {
	const block, size, count, objects, places = 2, 3, 4, 5, 6
	if f.Args[block] == 0 || f.Args[objects] == 0 || f.Args[places] == 0 {
		return nil
	}
	bytes := foreign.Bytes(f.lend(int((f.Args[size] + wordSize - 1) / wordSize)))[:f.Args[size]]
	copy(bytes, foreign.Slice[byte](f.Args[block], len(bytes)))
	f.Swapped[block] = foreign.Address(bytes)
	vendors := foreign.Slice[uintptr](f.Swapped[objects], f.count(count))
	moved := f.copyIn(places, len(vendors))
	for i := range moved {
		if offset := moved[i] - f.Args[block]; offset < f.Args[size] && f.Args[size]-offset >= wordSize {
			copy(bytes[offset:], foreign.Bytes(vendors[i:i+1]))
			moved[i] = f.Swapped[block] + offset
		}
	}
	return nil
}
