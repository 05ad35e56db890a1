package registry

import "math/bits"

// Kind is the sort of node that an object is in the graph.
type Kind uint8

// Every kind of node.
const (
	None Kind = iota
	Platform
	Device
	SubDevice
	Context
	Queue
	Buffer
	SubBuffer
	Image
	Pipe
	Mapping
	SVM
	USM
	Sampler
	Program
	Kernel
	CommandBuffer
	Command
	Semaphore
	Event
	UserEvent
	// Records stands for the reclaimed events of one queue that are alike.
	Records
)

var kindNames = [...]string{
	None: "object", Platform: "platform", Device: "device", SubDevice: "sub-device", Context: "context",
	Queue: "queue", Buffer: "buffer", SubBuffer: "sub-buffer", Image: "image", Pipe: "pipe", Mapping: "mapping",
	SVM: "SVM allocation", USM: "USM allocation", Sampler: "sampler", Program: "program", Kernel: "kernel",
	CommandBuffer: "command buffer", Command: "mutable command", Semaphore: "semaphore", Event: "event",
	UserEvent: "user event", Records: "reclaimed events",
}

func (k Kind) String() string { return kindNames[k] }

// Set gives the set that holds only k.
func (k Kind) Set() Kinds { return 1 << k }

// Kinds is a set of kinds, such as those that one C type stands for.
type Kinds uint32

// Sets of kinds.
const (
	Devices Kinds = 1<<Device | 1<<SubDevice
	Memory  Kinds = 1<<Buffer | 1<<SubBuffer | 1<<Image | 1<<Pipe
	Events  Kinds = 1<<Event | 1<<UserEvent
	// Arguments can be passed to a kernel.
	Arguments Kinds = Memory | 1<<Sampler | 1<<Queue | Allocations
	AnyKind   Kinds = ^Kinds(1 << None)

	// Permanent objects are not counted and never die.
	Permanent Kinds = 1<<Platform | 1<<Device
	// Allocations are known to the program by address, and freed instead of released.
	Allocations Kinds = 1<<SVM | 1<<USM
	// Parts have no life of their own: the program gives them up when it gives up their parent.
	Parts Kinds = 1<<Mapping | 1<<Command
	// Counted objects have a reference in the driver, which the proxy gives back when they die.
	Counted = AnyKind &^ (Permanent | Allocations | Parts | 1<<Records)
)

// Has reports whether k is in the set.
func (s Kinds) Has(k Kind) bool { return s>>k&1 != 0 }

func (s Kinds) String() string {
	switch s {
	case Memory:
		return "memory object"
	case Arguments, Arguments &^ Allocations:
		return "kernel argument"
	case AnyKind:
		return None.String()
	}
	return Kind(bits.TrailingZeros32(uint32(s))).String()
}

// Traits are facts about an object that never change.
type Traits uint8

// Every trait.
const (
	// Profiled marks an event that has a profiling buffer.
	Profiled Traits = 1 << iota
	// OnDevice marks a queue that only kernels can use.
	OnDevice
	// HostBacked marks a memory object, or a mapping of one, whose storage belongs to the program.
	HostBacked
	// Graphics marks a context that shares with GL, Direct3D or VA-API.
	Graphics
	// Inherited marks an object that the parent process made before it forked. It never dies.
	Inherited
	// Reclaimed marks an event that the driver no longer has.
	Reclaimed
	// Placeholder marks an object that the driver gave along with an error. The program need not release it.
	Placeholder
)
