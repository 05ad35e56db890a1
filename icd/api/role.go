package api

import (
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// Role is what a parameter means to the proxy.
type Role uint8

// Every role. The edge can carry those before Properties by itself.
const (
	Plain       Role = iota
	Handle           // one handle, or NULL
	Launched         // a kernel whose arguments must be alive
	Count            // the length of the list that follows
	List             // handles
	NewEvent         // where the command's event goes
	Errcode          // where the status goes
	Blocking         // whether a transfer ends before the call does
	QueryName        // followed by the room for the answer, the answer and its size
	Index            // of the kernel argument being set
	Argument         // that argument's bytes, which may be a handle; their size goes before
	MemFlags         // cl_mem_flags
	Size             // of the new object
	HostPointer      // the program's storage for the new object

	Properties // a list of keys and values, which can hold a platform or devices
	ImageDesc  // a cl_image_desc, which can hold a memory object
	Callback   // the program's function
	UserData   // its last argument
	Room       // the capacity of NewList
	NewList    // where handles go
	Made       // where their number goes
	NewCommand // where a recorded command's handle goes
	Address    // somewhere in an allocation, as a kernel argument
	Freed      // the address of an allocation

	roles
)

// Param is one parameter of a function.
type Param struct {
	Role Role
	// Kinds is what a handle may be, and Invalid the status if it is not.
	Kinds   registry.Kinds
	Invalid opencl.Status
	// Makes is the kind of the handles in a NewList.
	Makes registry.Kind
}

var handleTypes = map[string]Param{
	"platform":       {Kinds: registry.Platform.Set(), Invalid: opencl.InvalidPlatform},
	"device":         {Kinds: registry.Devices, Invalid: opencl.InvalidDevice},
	"context":        {Kinds: registry.Context.Set(), Invalid: opencl.InvalidContext},
	"queue":          {Kinds: registry.Queue.Set(), Invalid: opencl.InvalidCommandQueue},
	"mem":            {Kinds: registry.Memory, Invalid: opencl.InvalidMemObject},
	"sampler":        {Kinds: registry.Sampler.Set(), Invalid: opencl.InvalidSampler},
	"program":        {Kinds: registry.Program.Set(), Invalid: opencl.InvalidProgram},
	"kernel":         {Kinds: registry.Kernel.Set(), Invalid: opencl.InvalidKernel},
	"event":          {Kinds: registry.Events, Invalid: opencl.InvalidEvent},
	"command_buffer": {Kinds: registry.CommandBuffer.Set(), Invalid: opencl.InvalidCommandBuffer},
	"command":        {Kinds: registry.Command.Set(), Invalid: opencl.InvalidMutableCommand},
	"semaphore":      {Kinds: registry.Semaphore.Set(), Invalid: opencl.InvalidSemaphore},
}

// words has the parameters that each of the table's other words stands for.
var words = map[string][]Param{
	"_":          {{}},
	"launched":   {{Role: Launched, Kinds: registry.Kernel.Set(), Invalid: opencl.InvalidKernel}},
	"count":      {{Role: Count}},
	"waits":      {{Role: Count}, {Role: List, Kinds: registry.Events, Invalid: opencl.InvalidEventWaitList}},
	"new_event":  {{Role: NewEvent}},
	"errcode":    {{Role: Errcode}},
	"blocking":   {{Role: Blocking}},
	"query":      {{Role: QueryName}, {}, {}, {}},
	"index":      {{Role: Index}},
	"argument":   {{Role: Argument}},
	"mem_flags":  {{Role: MemFlags}},
	"size":       {{Role: Size}},
	"host_ptr":   {{Role: HostPointer}},
	"properties": {{Role: Properties}},
	"image_desc": {{Role: ImageDesc}},
	"callback":   {{Role: Callback}},
	"user_data":  {{Role: UserData}},
	"room":       {{Role: Room}},
	"made":       {{Role: Made}},
	"address":    {{Role: Address}},
	"freed":      {{Role: Freed}},
	// Sync points to wait for and to set, which are numbers, and then the command.
	"recorded": {{}, {}, {}, {Role: NewCommand}},

	"[]new_device":     {{Role: NewList, Makes: registry.Device}},
	"[]new_sub_device": {{Role: NewList, Makes: registry.SubDevice}},
	"[]new_kernel":     {{Role: NewList, Makes: registry.Kernel}},
	"[]new_command":    {{Role: NewList, Makes: registry.Command}},
}

var results = map[string]registry.Kind{
	"context": registry.Context, "queue": registry.Queue, "buffer": registry.Buffer, "sub_buffer": registry.SubBuffer,
	"image": registry.Image, "pipe": registry.Pipe, "mapping": registry.Mapping, "svm": registry.SVM,
	"usm": registry.USM, "sampler": registry.Sampler, "program": registry.Program, "kernel": registry.Kernel,
	"command_buffer": registry.CommandBuffer, "semaphore": registry.Semaphore, "event": registry.Event,
	"user_event": registry.UserEvent, "address": registry.None, "nothing": registry.None,
}

// Flags say what a function does besides what its parameters show.
type Flags uint8

// Every flag.
const (
	Retains Flags = 1 << iota
	Releases
	Loads       // it may make the runtime load more libraries
	Finishes    // it waits for the whole queue
	TouchesHost // its command uses the program's memory later
	Core        // the core has a rule for it
	Enqueues    // it gives work to a queue
)

var flags = map[string]Flags{
	"+retain": Retains, "+release": Releases, "+loads": Loads, "+finish": Finishes, "+host": TouchesHost, "+core": Core,
}
