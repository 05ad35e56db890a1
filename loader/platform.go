package loader

import (
	"bytes"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"oclproxy.example/oclproxy/internal/opencl"
)

// Platform is one platform of a vendor's runtime.
type Platform struct {
	// ID is the vendor's cl_platform_id.
	ID      uintptr
	Library string

	library    library
	table      [opencl.DispatchSlots]uintptr
	extensions [opencl.Functions]atomic.Uintptr // found at first use
}

// Invoke calls a C function whose arguments are all integers or pointers.
//
//go:uintptrescapes
func Invoke(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

func callWithName(function uintptr, name string, before ...uintptr) (result uintptr) {
	if function != 0 {
		text := append([]byte(name), 0)
		lend(uintptr(unsafe.Pointer(&text[0])), func(text uintptr) { result = Invoke(function, append(before, text)...) })
	}
	return result
}

// Address gives the vendor's function, or zero if it has none.
func (p *Platform) Address(f opencl.Function) uintptr {
	if f < opencl.DispatchSlots && p.table[f] != 0 {
		return p.table[f]
	}
	if p.extensions[f].Load() == 0 {
		p.extensions[f].Store(p.Extension(f.String()))
	}
	return p.extensions[f].Load()
}

// Extension asks the vendor for a function by name.
func (p *Platform) Extension(name string) uintptr {
	if lookUp := p.table[opencl.GetExtensionFunctionAddressForPlatform]; lookUp != 0 {
		return callWithName(lookUp, name, p.ID)
	}
	return p.LibraryExtension(name)
}

// LibraryExtension is Extension as OpenCL 1.1 had it, with no platform.
func (p *Platform) LibraryExtension(name string) uintptr { return p.library.extension(name) }

// Call calls a function that returns a status. One that the vendor lacks gives InvalidOperation.
//
//go:uintptrescapes
func (p *Platform) Call(f opencl.Function, args ...uintptr) opencl.Status {
	address := p.Address(f)
	if address == 0 {
		return opencl.InvalidOperation
	}
	return opencl.Status(Invoke(address, args...))
}

// Create calls a function that returns an object. Leave out its last argument, the place for the status.
func (p *Platform) Create(f opencl.Function, args ...uintptr) (uintptr, error) {
	address := p.Address(f)
	if address == 0 {
		return 0, opencl.InvalidOperation.Err(f)
	}
	var object uintptr
	status := WithResult(func(status uintptr) { object = Invoke(address, append(slices.Clip(args), status)...) })
	return object, opencl.Status(status).Err(f)
}

// WithResult gives a call the address of a word to write to, and returns the word.
func WithResult(call func(address uintptr)) uintptr { return withArray[uintptr](1, call)[0] }

// withArray gives a call the address of a new array to write to, and returns the array.
func withArray[T any](length uintptr, call func(address uintptr)) []T {
	values := make([]T, length)
	lend(uintptr(unsafe.Pointer(&values[0])), call)
	return values
}

// lend keeps Go memory in one place, and alive, for the length of a call.
//
//go:uintptrescapes
func lend(address uintptr, call func(address uintptr)) { call(address) }

// ask makes one clGet...Info call. The subject is its arguments before the name.
func (p *Platform) ask(f opencl.Function, name opencl.Query, subject []uintptr, room, value, size uintptr) opencl.Status {
	return p.Call(f, append(slices.Clip(subject), uintptr(name), room, value, size)...)
}

// Value asks for a number or a handle.
func Value[T ~int32 | ~uint32 | ~uint64 | ~uintptr](p *Platform, f opencl.Function, name opencl.Query, subject ...uintptr) (T, opencl.Status) {
	var status opencl.Status
	value := WithResult(func(address uintptr) { status = p.ask(f, name, subject, unsafe.Sizeof(T(0)), address, 0) })
	return T(value), status
}

// Values asks for an array.
func Values[T any](p *Platform, f opencl.Function, name opencl.Query, subject ...uintptr) ([]T, opencl.Status) {
	var status opencl.Status
	var one T
	size := WithResult(func(address uintptr) { status = p.ask(f, name, subject, 0, 0, address) })
	if status != opencl.Success || size < unsafe.Sizeof(one) {
		return nil, status
	}
	size -= size % unsafe.Sizeof(one)
	values := withArray[T](size/unsafe.Sizeof(one), func(address uintptr) { status = p.ask(f, name, subject, size, address, 0) })
	return values, status
}

// Text asks for a string.
func (p *Platform) Text(f opencl.Function, name opencl.Query, subject ...uintptr) (string, opencl.Status) {
	text, status := Values[byte](p, f, name, subject...)
	text, _, _ = bytes.Cut(text, []byte{0})
	return string(text), status
}

// Devices lists the platform's root devices.
func (p *Platform) Devices() []uintptr {
	ids, _ := listOf(p.table[opencl.GetDeviceIDs], p.ID, opencl.AllDevices)
	return ids
}
