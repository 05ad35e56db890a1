package registry

import (
	"fmt"

	"oclproxy.example/oclproxy/internal/opencl"
)

// Description is a copy of what identifies an object.
type Description struct {
	Handle Handle
	Label  string
	Serial uint32
	MadeBy opencl.Function
	// Kind is None if the object is no longer remembered.
	Kind Kind
}

// String gives a name that is the same in each run of a program.
func (d Description) String() string {
	if d.Label == "" {
		return fmt.Sprintf("%v #%d", d.Kind, d.Serial)
	}
	return fmt.Sprintf("%v #%d %q", d.Kind, d.Serial, d.Label)
}

// Describe copies what identifies an object.
func (r *Registry) Describe(o *Object) Description {
	serial := serialOf(o.state.Load())
	return Description{Handle: r.handle(serial), Serial: uint32(serial), Kind: o.kind, MadeBy: o.madeBy, Label: o.label()}
}

// Problem is a way to misuse a handle.
type Problem uint8

// Every problem.
const (
	// Stale is the use of a dead object.
	Stale Problem = iota
	// ExtraRelease is the release of an object that is held but not owned.
	ExtraRelease
	WrongKind
	NotAHandle
)

// Fault is the misuse of a handle.
type Fault struct {
	Problem Problem
	Object  Description
	Want    Kinds
}

func (f *Fault) Error() string {
	o := f.Object
	switch {
	case f.Problem == NotAHandle:
		return fmt.Sprintf("%#x is not the handle of any %v", o.Handle, f.Want)
	case o.Kind == None:
		return fmt.Sprintf("%v #%d (%#x) was released earlier", f.Want, o.Serial, o.Handle)
	}
	name := fmt.Sprintf("%v (%#x, made by %v)", o, o.Handle, o.MadeBy)
	switch f.Problem {
	case ExtraRelease:
		return name + " was already released, and lives on only for what still needs it"
	case WrongKind:
		return fmt.Sprintf("%s is no %v", name, f.Want)
	default:
		return name + " was already released"
	}
}

// missing explains why no live object has this handle.
func (r *Registry) missing(h Handle, want Kinds) *Fault {
	fault := &Fault{Problem: NotAHandle, Want: want, Object: Description{Handle: h}}
	if !r.Issued(h) {
		return fault
	}
	fault.Problem, fault.Object.Serial = Stale, uint32(r.serial(h))
	r.mu.Lock()
	defer r.mu.Unlock()
	if o := r.bornLocked(r.serial(h)); o != nil && r.Handle(o) == h {
		fault.Object = r.Describe(o)
	}
	return fault
}

// bornLocked gives the live or remembered object in a slot of the directory. The lock keeps it from being reused.
func (r *Registry) bornLocked(slot uint64) *Object {
	d := r.directory.Load()
	o := d.at(slot).Load()
	if o == nil || serialOf(o.state.Load()) != uint64(d.serials[slot&d.mask]) {
		return nil
	}
	return o
}
