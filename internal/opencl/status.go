// Package opencl holds the numbers of the OpenCL specification that the proxy needs.
package opencl

import "fmt"

// Status is the result of an OpenCL call. Every value but Success is an error.
type Status int32

// The statuses that the proxy gives or acts on.
const (
	Success                   Status = 0
	DeviceNotFound            Status = -1
	MemObjectAllocationFailed Status = -4
	OutOfResources            Status = -5
	OutOfHostMemory           Status = -6
	ProfilingInfoNotAvailable Status = -7
	BuildProgramFailure       Status = -11
	WaitListFailed            Status = -14
	CompileProgramFailure     Status = -15
	LinkProgramFailure        Status = -17
	InvalidValue              Status = -30
	InvalidPlatform           Status = -32
	InvalidDevice             Status = -33
	InvalidContext            Status = -34
	InvalidCommandQueue       Status = -36
	InvalidMemObject          Status = -38
	InvalidSampler            Status = -41
	InvalidProgram            Status = -44
	InvalidKernel             Status = -48
	InvalidKernelArgs         Status = -52
	InvalidEventWaitList      Status = -57
	InvalidEvent              Status = -58
	InvalidOperation          Status = -59
	InvalidImageDescriptor    Status = -65
	InvalidDeviceQueue        Status = -70
	PlatformNotFound          Status = -1001
	InvalidCommandBuffer      Status = -1138
	InvalidMutableCommand     Status = -1141
	InvalidSemaphore          Status = -1142
)

var statusNames = map[Status]string{
	Success:                   "CL_SUCCESS",
	DeviceNotFound:            "CL_DEVICE_NOT_FOUND",
	MemObjectAllocationFailed: "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	OutOfResources:            "CL_OUT_OF_RESOURCES",
	OutOfHostMemory:           "CL_OUT_OF_HOST_MEMORY",
	ProfilingInfoNotAvailable: "CL_PROFILING_INFO_NOT_AVAILABLE",
	BuildProgramFailure:       "CL_BUILD_PROGRAM_FAILURE",
	WaitListFailed:            "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
	CompileProgramFailure:     "CL_COMPILE_PROGRAM_FAILURE",
	LinkProgramFailure:        "CL_LINK_PROGRAM_FAILURE",
	InvalidValue:              "CL_INVALID_VALUE",
	InvalidPlatform:           "CL_INVALID_PLATFORM",
	InvalidDevice:             "CL_INVALID_DEVICE",
	InvalidContext:            "CL_INVALID_CONTEXT",
	InvalidCommandQueue:       "CL_INVALID_COMMAND_QUEUE",
	InvalidMemObject:          "CL_INVALID_MEM_OBJECT",
	InvalidSampler:            "CL_INVALID_SAMPLER",
	InvalidProgram:            "CL_INVALID_PROGRAM",
	InvalidKernel:             "CL_INVALID_KERNEL",
	InvalidKernelArgs:         "CL_INVALID_KERNEL_ARGS",
	InvalidEventWaitList:      "CL_INVALID_EVENT_WAIT_LIST",
	InvalidEvent:              "CL_INVALID_EVENT",
	InvalidOperation:          "CL_INVALID_OPERATION",
	InvalidImageDescriptor:    "CL_INVALID_IMAGE_DESCRIPTOR",
	InvalidDeviceQueue:        "CL_INVALID_DEVICE_QUEUE",
	PlatformNotFound:          "CL_PLATFORM_NOT_FOUND_KHR",
	InvalidCommandBuffer:      "CL_INVALID_COMMAND_BUFFER_KHR",
	InvalidMutableCommand:     "CL_INVALID_MUTABLE_COMMAND_KHR",
	InvalidSemaphore:          "CL_INVALID_SEMAPHORE_KHR",
}

func (s Status) Error() string {
	if name, known := statusNames[s]; known {
		return name
	}
	return fmt.Sprintf("OpenCL error %d", int32(s))
}

// Err is nil for Success, and otherwise names the call that failed.
func (s Status) Err(call Function) error {
	if s == Success {
		return nil
	}
	return fmt.Errorf("%v: %w", call, s)
}
