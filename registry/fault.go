package registry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/internal/opencl"
)

// Description is a copy of what identifies an object.
type Description struct {
	Handle Handle
	Label  string
	Serial uint32
	// Made and Released are known in strict mode, and Made for a sample of objects otherwise.
	Made, Released Stack
	MadeBy         opencl.Function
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
	return Description{
		Handle: r.handle(serial), Serial: uint32(serial), Kind: o.kind, MadeBy: o.madeBy, Label: o.label(),
		Made: loadStack(&o.made), Released: loadStack(&o.released),
	}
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

func (f *Fault) Error() string { return f.describe(fmt.Sprintf("%#x", f.Object.Handle)) }

// Repeatable is Error without the handle's value, which differs from run to run.
func (f *Fault) Repeatable() string { return f.describe("") }

func (f *Fault) describe(address string) string {
	o, name, asides := f.Object, f.Object.String(), []string{address, "made by " + f.Object.MadeBy.String()}
	if o.Kind == None {
		name, asides = fmt.Sprintf("%v #%d", f.Want, o.Serial), asides[:1]
	}
	if aside := strings.TrimPrefix(strings.Join(asides, ", "), ", "); aside != "" {
		name += " (" + aside + ")"
	}
	switch {
	case f.Problem == NotAHandle:
		return fmt.Sprintf("%s is not the handle of any %v", cmp.Or(address, "the value"), f.Want)
	case o.Kind == None:
		return name + " was released earlier"
	case f.Problem == ExtraRelease:
		return name + " was already released, and lives on only for what still needs it"
	case f.Problem == WrongKind:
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
	if i := slices.IndexFunc(r.deadRecords, func(d Description) bool { return d.Handle == h }); i >= 0 {
		fault.Object = r.deadRecords[i]
	}
	return fault
}

// bornLocked gives the live or remembered object in a slot of the directory. The lock keeps it from being reused.
func (r *Registry) bornLocked(slot uint64) *Object {
	o := r.peek(slot)
	if o == nil || uint32(o.state.Load()) == deadBit|unbornBit {
		return nil
	}
	return o
}
