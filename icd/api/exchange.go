package api

import (
	"sync/atomic"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// Limits that the edge and the core share.
const (
	MaxParams    = 16
	MaxFunctions = 512
	MaxRuntimes  = 64
	MaxFrames    = 32
	MaxLoaders   = 16
)

// EveryLoader is the argument of StageUnload when the proxy itself is unloaded.
const EveryLoader = 0

// HiddenConstructors is the tag that DT_INIT_ARRAY has in the core's dynamic section, where the linker ignores it.
const HiddenConstructors = 0x60000cc1

// QuicklyDone is the result of QuickCount that needs no call to the driver.
const QuicklyDone = 1

// NoFunction is the Function of a callback, and of whatever else is no call of the program's. It is also the number of
// clGetPlatformIDs, which is safe to take for one.
const NoFunction = 0

// Gate says how the edge treats calls.
type Gate = uint32

// Positions of the gate.
const (
	// GateOpen lets the edge carry calls by itself.
	GateOpen Gate = iota
	// GateClosing sends every call to the core.
	GateClosing
	// GateTerminating is GateClosing for good: releases succeed without reaching the driver.
	GateTerminating
	// GateForked means that the core was left behind in the parent process.
	GateForked
)

// Stage is why the edge enters the core.
type Stage uint8

// Every stage.
const (
	// StageStart hands over the Edge, as the only argument. Its result is zero, or the reason for a failure.
	StageStart Stage = iota
	// StageJoin asks for the thread's Caller.
	StageJoin
	// StageVendors loads the vendors. Its result is zero, or a list of their libraries if the proxy is to step aside.
	StageVendors
	// StageLayer is given the length of the loader's table and the table. Its result is the proxy's table, or zero.
	StageLayer
	// StageBefore is a call that the edge cannot carry.
	StageBefore
	// StageResume follows NextCallAndResume and NextTrace.
	StageResume
	// StageAfter is a call that the edge carried, and that made an object or failed.
	StageAfter
	StageSweep
	// StageCallback is the driver calling back. The arguments start with the core's own user data.
	StageCallback
	// StageUnload is given the base address of a loader that is being unloaded.
	StageUnload
	// StageExitHeard comes before any exit handler of the runtime, StageExit after all that the program has, and
	// StageExited after the runtime's. The result of StageExit is zero, or a status to exit with instead.
	StageExitHeard
	StageExit
	StageExited
)

// Next is what the core asks of the edge.
type Next uint8

// Every request.
const (
	// NextReturn gives Result to the program.
	NextReturn Next = iota
	// NextCall calls Target with Swapped, and gives its result to the program.
	NextCall
	// NextCallAndResume brings the result back to the core.
	NextCallAndResume
	// NextTrace puts return addresses in Frames and their number in Result, and resumes.
	NextTrace
)

// Call is what passes between the edge and the core. It lies on the thread's C stack.
type Call struct {
	Caller *registry.Caller `edge:"caller"`
	// Args are the program's arguments. Only as many as the function has can be read.
	Args *[MaxParams]uintptr `edge:"args"`
	// Site is where the call returns to.
	Site   uintptr `edge:"site"`
	Result uintptr `edge:"result"`
	// Event is the driver's event for the command.
	Event    uintptr         `edge:"event"`
	Target   uintptr         `edge:"target"`
	Function opencl.Function `edge:"function"`
	Stage    Stage           `edge:"stage"`
	Next     Next            `edge:"next"`
	// Ending is set once the thread's thread-local variables have been destroyed.
	Ending bool `edge:"ending"`
	// FromCore is set on a callback that one of the core's own calls to the driver caused.
	FromCore bool               `edge:"from_core"`
	Swapped  [MaxParams]uintptr `edge:"swapped"`
	Frames   [MaxFrames]uintptr `edge:"frames"`
}

// Edge is the edge's state. It lies in the edge's own memory, so it outlasts the core across a fork.
type Edge struct {
	Gate atomic.Uint32 `edge:"gate"`
	// HoldsExit is set if the core is to hear of exit.
	HoldsExit bool `edge:"holds_exit"`
	// Core is the address of the core's state, for a forked child to start from, and Registry that of its registry.
	Core     uintptr `edge:"core"`
	Registry uintptr `edge:"registry"`
	// Dispatch is the table that every handle points to, and Entries has the edge's function for each of Functions.
	Dispatch uintptr                `edge:"dispatch"`
	Entries  *[MaxFunctions]uintptr `edge:"entries"`
	// The next four are for Windows. Loaders has the modules whose unloading the core must hear of.
	Loaders [MaxLoaders]atomic.Uintptr `edge:"loaders"`
	Unloads atomic.Uint64              `edge:"unloads"`
	// Estate is the file that the edge adds to at termination, if any, and Account is the last thing that it adds.
	Estate  uintptr                 `edge:"estate"`
	Account *atomic.Pointer[[]byte] `edge:"account"`
	// InspectSocket is one more than the descriptor that a forked child must close, if there is one.
	InspectSocket uint32 `edge:"inspect_socket"`
	// Callbacks are what drivers call, by the number of arguments.
	Callbacks [5]uintptr `edge:"callbacks"`
	// OnUnload, OnExitHeard and OnExited are exit handlers that enter those stages.
	// The rest stand in for __cxa_atexit, in the program and in a runtime, and for __cxa_at_quick_exit.
	OnUnload      uintptr `edge:"on_unload"`
	OnExitHeard   uintptr `edge:"on_exit_heard"`
	OnExited      uintptr `edge:"on_exited"`
	AtExit        uintptr `edge:"at_exit"`
	AtRuntimeExit uintptr `edge:"at_runtime_exit"`
	AtQuickExit   uintptr `edge:"at_quick_exit"`
	// QuickAdopt and QuickCount are Go functions that need no goroutine. They are zero if the core must see every call.
	QuickAdopt uintptr `edge:"quick_adopt"`
	QuickCount uintptr `edge:"quick_count"`
	// Targets has the vendors' functions, by runtime. The core fills in each at its first use.
	Targets [MaxRuntimes][MaxFunctions]atomic.Uintptr `edge:"targets"`
}
