// Package registry holds the proxy's handles and the graph of objects behind them. It calls no driver.
//
// An object is owned while the program's count is above zero, held while children, callbacks or calls in flight keep
// it, and dead after that. A look-up takes no lock and allocates nothing. Creating and releasing take the registry's
// lock once for each batch of objects.
package registry

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"
)

// HandleStride is the distance between handles: each is the address of a word.
const HandleStride = 8

// ErrFull means that every handle is in use.
var ErrFull = errors.New("the proxy has run out of handles")

// Options configure a Registry. The zero value suits handles that nobody dereferences.
type Options struct {
	// Base is the first handle.
	Base Handle
	// Range is how many serial numbers pass before they repeat, and MaxRange is what it may grow to. Both are powers
	// of two. At most half of the range is skipped, so the default repeats nothing for 134 million creations.
	Range, MaxRange uint64
	// Reach is told of the last handle of each batch before the batch is used, so that it can make it readable.
	Reach func(Handle) error
	// Remembered is how many dead objects can still be described.
	Remembered int
	// Young is how many of the newest unreleased events TakeOld leaves. With zero, none ever grows old.
	Young int
	// Deferred is told when an object's death starts to wait for a call in flight. That call's thread is asked to
	// Sweep, but can miss the request by a moment, so someone else should Sweep a little later.
	Deferred func()
}

// Defaults for Options.
const (
	DefaultRange = 1 << 28
	LargestRange = 1 << 31

	defaultBase       = 1 << 12
	defaultRemembered = 1024
)

// Registry is safe for concurrent use, each thread working through its own Caller.
type Registry struct {
	base      Handle                    `edge:"base"`
	directory atomic.Pointer[directory] `edge:"directory"`
	// issued is above every serial number that has been given out.
	issued atomic.Uint64 `edge:"issued"`
	// callers is the newest of a list that only grows.
	callers atomic.Pointer[Caller]
	epoch   atomic.Uint32
	options Options

	_ [cacheLine]byte // keeps writers off the line that every look-up reads

	mu sync.Mutex // guards the rest, and changes to directory and callers
	allocator
	deferred []*Object // each with one hold, kept for a call in flight
	aging    []Handle  // unreleased events, oldest first
	// deadRecords describes the reclaimed events that died last.
	deadRecords []Description
	pages       pages

	archive archive      `edge:"archive"`
	awaited atomic.Int64 // user events
}

const cacheLine = 64

// New makes an empty registry.
func New(options Options) *Registry {
	options.Range = cmp.Or(options.Range, DefaultRange)
	options.MaxRange = cmp.Or(options.MaxRange, LargestRange)
	options.Remembered = cmp.Or(options.Remembered, defaultRemembered)
	r := &Registry{base: cmp.Or(options.Base, defaultBase), options: options}
	r.serials = options.Range
	r.archive.byKey, r.archive.revived = map[shapeKey]uint32{}, map[uint32]*Object{}
	r.directory.Store(newDirectory(2))
	return r
}

// serial gives the serial number of a handle, and a number that no object has for any other value.
func (r *Registry) serial(h Handle) uint64 {
	offset := uint64(h - r.base)
	return offset/HandleStride | offset%HandleStride<<serialShift
}

func (r *Registry) handle(serial uint64) Handle { return r.base + Handle(serial*HandleStride) }

// Base gives the first handle.
func (r *Registry) Base() Handle { return r.base }

// Handle gives the program's name for an object.
func (r *Registry) Handle(o *Object) Handle { return r.handle(serialOf(o.state.Load())) }

// Issued reports whether a value is, or once was, a handle.
func (r *Registry) Issued(h Handle) bool { return r.serial(h) < r.issued.Load() }

// peek gives the object that may have a serial number, or nil. Nothing keeps it from dying and being reused.
func (r *Registry) peek(serial uint64) *Object { return r.directory.Load().at(serial).load() }

// Marked gives the object behind a handle that the calling thread holds or has marked. It is nil for a NULL handle.
func (r *Registry) Marked(h Handle) *Object {
	serial := r.serial(h)
	if o := r.peek(serial); o != nil && serialOf(o.state.Load()) == serial {
		return o
	}
	return nil
}

// SetEpoch gives the number that new objects are stamped with, by which their age can be told.
func (r *Registry) SetEpoch(epoch uint16) { r.epoch.Store(uint32(epoch)) }

// Epoch gives the number that was last set.
func (r *Registry) Epoch() uint16 { return uint16(r.epoch.Load()) }
