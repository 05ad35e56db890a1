package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
		f.onSuccess(func() { proxy.Registry.NoteArgument(kernel, index, note) })
	}
	if address := f.arg(api.Address); address != 0 {
		note = proxy.AllocationAround(f.runtime, registry.Vendor(address))
	}
	if i := f.fn.Find(api.Argument); i >= 0 {
		note, refused = f.swapArgument(&f.Swapped[i], f.Args[i-1], previous, func() argumentType { return f.argumentType(kernel, index) })
	}
	return refused
}

// argumentType is what a driver says that a kernel's argument is, as far as it matters here.
type argumentType struct {
	number bool
	kinds  registry.Kinds // zero if it is a number, or not known
}

// swapArgument points bytes at the driver's name for the object, if they hold a handle, and gives what to note.
//
// Nothing in the call tells a handle from a number that has the same value. The kernel's own description decides where
// the driver has one, and otherwise what the argument was last set to.
func (f *frame) swapArgument(bytes *uintptr, size uintptr, previous registry.Handle, describe func() argumentType) (registry.Handle, *refusal) {
	if size != wordSize || *bytes == 0 {
		return registry.ArgumentUnknown, nil
	}
	value := *foreign.At[registry.Handle](*bytes)
	if value == 0 {
		return registry.ArgumentUnknown, nil
	}
	if !proxy.Registry.Issued(value) && previous <= registry.ArgumentScalar {
		return registry.ArgumentScalar, nil
	}
	declared := describe()
	if declared.number {
		return registry.ArgumentScalar, nil
	}
	o, err := f.hold(uintptr(value), cmp.Or(declared.kinds, registry.Arguments&^registry.Allocations))
	switch {
	case err != nil && declared.kinds == 0 && (previous == registry.ArgumentScalar || !proxy.Registry.Issued(value)):
		return registry.ArgumentScalar, nil
	case err != nil:
		return 0, &refusal{invalidArgument(declared.kinds, err), err}
	case o.Kind() == registry.Queue && !o.Is(registry.OnDevice):
		return 0, &refusal{opencl.InvalidDeviceQueue, fmt.Errorf("%v is no device queue", proxy.Registry.Describe(o))}
	}
	vendor := f.lend(1)
	vendor[0], *bytes = uintptr(o.Vendor()), foreign.Address(vendor)
	return value, nil
}

func invalidArgument(declared registry.Kinds, err error) opencl.Status {
	if fault, ok := errors.AsType[*registry.Fault](err); ok && declared == 0 {
		declared = fault.Object.Kind.Set()
	}
	switch declared {
	case registry.Sampler.Set():
		return opencl.InvalidSampler
	case registry.Queue.Set():
		return opencl.InvalidDeviceQueue
	}
	return opencl.InvalidMemObject
}

// The built-in types that are as wide as a handle. A name that the program defined could stand for anything.
var numberTypes = []string{
	"long", "ulong", "unsigned long", "double", "int2", "uint2", "float2", "short4", "ushort4", "half4", "char8", "uchar8",
}

func (f *frame) argumentType(kernel *registry.Object, index int) argumentType {
	name, _ := f.platform().Text(opencl.GetKernelArgInfo, opencl.KernelArgTypeName, uintptr(kernel.Vendor()), uintptr(index))
	switch {
	case name == "sampler_t":
		return argumentType{kinds: registry.Sampler.Set()}
	case name == "queue_t":
		return argumentType{kinds: registry.Queue.Set()}
	case strings.HasSuffix(name, "*") || imageType.MatchString(name):
		return argumentType{kinds: registry.Memory}
	}
	return argumentType{number: slices.Contains(numberTypes, name)}
}

var imageType = regexp.MustCompile(`^image[123]d\w*_t$`)

// nativeHeader comes before a native kernel's arguments. It holds the callback's id, and keeps them aligned.
const nativeHeader = 64

// prepareNativeKernel copies the argument block, in which the driver expects its own memory objects. The function
// runs as a callback, so that teardown lets its calls through.
func (f *frame) prepareNativeKernel() *refusal {
	const function, block, size, count, objects, places = 1, 2, 3, 4, 5, 6
	length := f.Args[size]
	if f.Args[function] == 0 || (f.Args[block] == 0) != (length == 0) || length == 0 && f.count(count) > 0 {
		return nil // the driver will refuse it
	}
	words := f.lend(int((nativeHeader + length + wordSize - 1) / wordSize))
	bytes := foreign.Bytes(words)[nativeHeader:][:length]
	copy(bytes, foreign.Slice[byte](f.Args[block], len(bytes)))
	words[0] = f.register(&callback{function: f.Args[function], data: length, callbackShape: callbackShape{arguments: 1}})
	f.Swapped[function], f.Swapped[block], f.Swapped[size] = edge.Callbacks[1], foreign.Address(words), nativeHeader+length
	if f.Args[objects] == 0 || f.Args[places] == 0 {
		return nil
	}
	vendors := foreign.Slice[uintptr](f.Swapped[objects], f.count(count))
	moved := f.copyIn(places, len(vendors))
	for i := range moved {
		if offset := moved[i] - f.Args[block]; offset < length && length-offset >= wordSize {
			copy(bytes[offset:], foreign.Bytes(vendors[i:i+1]))
			moved[i] = f.Swapped[block] + nativeHeader + offset
		}
	}
	return nil
}
