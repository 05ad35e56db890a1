package loader

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"oclproxy.example/oclproxy/internal/foreign"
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
	turn       *sync.Mutex                      // nil if the runtime is thread-safe
}

// Serialize makes calls through the Platform take turns. It must come before they can overlap.
func (p *Platform) Serialize() { p.turn = new(sync.Mutex) }

// Serial reports whether calls take turns.
func (p *Platform) Serial() bool { return p.turn != nil }

func (p *Platform) invoke(s *scratch, function uintptr, subject []uintptr, rest ...uintptr) uintptr {
	if p.turn != nil {
		p.turn.Lock()
		defer p.turn.Unlock()
	}
	return s.invoke(function, subject, rest...)
}

// scratch is memory for one call. It is on the heap, where it does not move.
type scratch struct {
	args [16]uintptr
	word uintptr
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// invoke calls a function with the subject's arguments and then the rest.
func (s *scratch) invoke(function uintptr, subject []uintptr, rest ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, append(append(s.args[:0], subject...), rest...)...)
	return result
}

// place gives the address of the scratch word, set to a value.
func (s *scratch) place(value uintptr) uintptr {
	s.word = value
	return uintptr(unsafe.Pointer(&s.word))
}

// Invoke calls a C function whose arguments are all integers or pointers. It allocates nothing.
func Invoke(function uintptr, args ...uintptr) uintptr {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	return s.invoke(function, args)
}

func callWithName(function uintptr, name string, before ...uintptr) (result uintptr) {
	if function != 0 {
		text := append([]byte(name), 0)
		lend(uintptr(unsafe.Pointer(&text[0])), func(text uintptr) { result = Invoke(function, append(before, text)...) })
	}
	return result
}

// Slot gives what the vendor's table has for a function, or zero.
func (p *Platform) Slot(f opencl.Function) uintptr {
	if f >= opencl.DispatchSlots {
		return 0
	}
	return p.table[f]
}

// Address gives the vendor's function, or zero if it has none.
func (p *Platform) Address(f opencl.Function) uintptr {
	if slot := p.Slot(f); slot != 0 {
		return slot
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
func (p *Platform) LibraryExtension(name string) uintptr {
	if p.library == 0 { // under a layer
		return callWithName(p.table[opencl.GetExtensionFunctionAddress], name)
	}
	return p.library.extension(name)
}

// Call calls a function that returns a status. One that the vendor lacks gives InvalidOperation.
func (p *Platform) Call(f opencl.Function, args ...uintptr) opencl.Status {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	return p.call(s, f, args)
}

func (p *Platform) call(s *scratch, f opencl.Function, subject []uintptr, rest ...uintptr) opencl.Status {
	address := p.Address(f)
	if address == 0 {
		return opencl.InvalidOperation
	}
	return opencl.Status(p.invoke(s, address, subject, rest...))
}

// Fetch calls a function whose last argument is the place for a word. Leave that argument out.
func (p *Platform) Fetch(f opencl.Function, args ...uintptr) (uintptr, opencl.Status) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	status := p.call(s, f, args, s.place(0))
	return s.word, status
}

// Create calls a function that returns an object. Leave out its last argument, the place for the status.
func (p *Platform) Create(f opencl.Function, args ...uintptr) (uintptr, opencl.Status) {
	address := p.Address(f)
	if address == 0 {
		return 0, opencl.InvalidOperation
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	object := p.invoke(s, address, args, s.place(0))
	return object, opencl.Status(s.word)
}

// Pointer calls a function that returns an address and no status. One that the vendor lacks gives zero.
func (p *Platform) Pointer(f opencl.Function, args ...uintptr) uintptr {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	if address := p.Address(f); address != 0 {
		return p.invoke(s, address, args)
	}
	return 0
}

// NewCallback makes a Go function of words callable from C. There can be 2,000 in all, and none is ever freed.
func NewCallback[F func(a, b uintptr) uintptr | func(a, b, c uintptr) uintptr](function F) uintptr {
	return purego.NewCallback(function)
}

// WaitForEvent is clWaitForEvents for one.
func (p *Platform) WaitForEvent(event uintptr) opencl.Status {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	return p.call(s, opencl.WaitForEvents, nil, 1, s.place(event))
}

// WithArray gives a call the address of a new array to write to, and returns the array.
func WithArray[T any](length uintptr, call func(address uintptr)) []T {
	values := make([]T, length)
	lend(uintptr(unsafe.Pointer(&values[0])), call)
	return values
}

// lend keeps Go memory in one place, and alive, for the length of a call.
//
//go:uintptrescapes
func lend(address uintptr, call func(address uintptr)) { call(address) }

// Value asks a clGet...Info function for a number or a handle. The subject is its arguments before the name.
func Value[T ~int32 | ~uint32 | ~uint64 | ~uintptr](p *Platform, f opencl.Function, name opencl.Query, subject ...uintptr) (T, opencl.Status) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	status := p.call(s, f, subject, uintptr(name), unsafe.Sizeof(T(0)), s.place(0), 0)
	return T(s.word), status
}

// Values asks for an array.
func Values[T any](p *Platform, f opencl.Function, name opencl.Query, subject ...uintptr) ([]T, opencl.Status) {
	var one T
	size, status := p.Fetch(f, append(slices.Clip(subject), uintptr(name), 0, 0)...)
	length := size / unsafe.Sizeof(one)
	if status != opencl.Success || length == 0 {
		return nil, status
	}
	values := WithArray[T](length, func(address uintptr) {
		status = p.Call(f, append(slices.Clip(subject), uintptr(name), length*unsafe.Sizeof(one), address, 0)...)
	})
	if status != opencl.Success {
		return nil, status
	}
	return values, status
}

// Text asks for a string.
func (p *Platform) Text(f opencl.Function, name opencl.Query, subject ...uintptr) (string, opencl.Status) {
	text, status := Values[byte](p, f, name, subject...)
	return foreign.Text(text), status
}

// Devices lists the platform's root devices.
func (p *Platform) Devices() []uintptr {
	ids, _ := listOf(p.table[opencl.GetDeviceIDs], p.ID, opencl.AllDevices)
	return ids
}
