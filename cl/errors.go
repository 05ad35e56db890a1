package cl

import (
	"errors"
	"fmt"

	"oclproxy.example/oclproxy/internal/opencl"
)

var (
	// ErrClosed is the use of something after it, its parent or its scope was closed.
	ErrClosed = errors.New("already closed")
	// ErrNoDriver means that no OpenCL runtime was found.
	ErrNoDriver = errors.New("no OpenCL driver was found")
)

// Status is an OpenCL error code. Test for one with [errors.Is].
type Status = opencl.Status

// The specification's error codes.
const (
	ErrDeviceNotFound               = opencl.DeviceNotFound
	ErrDeviceNotAvailable           = opencl.DeviceNotAvailable
	ErrCompilerNotAvailable         = opencl.CompilerNotAvailable
	ErrMemObjectAllocationFailed    = opencl.MemObjectAllocationFailed
	ErrOutOfResources               = opencl.OutOfResources
	ErrOutOfHostMemory              = opencl.OutOfHostMemory
	ErrProfilingInfoNotAvailable    = opencl.ProfilingInfoNotAvailable
	ErrMemCopyOverlap               = opencl.MemCopyOverlap
	ErrImageFormatMismatch          = opencl.ImageFormatMismatch
	ErrImageFormatNotSupported      = opencl.ImageFormatNotSupported
	ErrBuildProgramFailure          = opencl.BuildProgramFailure
	ErrMapFailure                   = opencl.MapFailure
	ErrMisalignedSubBufferOffset    = opencl.MisalignedSubBufferOffset
	ErrWaitListFailed               = opencl.WaitListFailed
	ErrCompileProgramFailure        = opencl.CompileProgramFailure
	ErrLinkerNotAvailable           = opencl.LinkerNotAvailable
	ErrLinkProgramFailure           = opencl.LinkProgramFailure
	ErrDevicePartitionFailed        = opencl.DevicePartitionFailed
	ErrKernelArgInfoNotAvailable    = opencl.KernelArgInfoNotAvailable
	ErrInvalidValue                 = opencl.InvalidValue
	ErrInvalidDeviceType            = opencl.InvalidDeviceType
	ErrInvalidPlatform              = opencl.InvalidPlatform
	ErrInvalidDevice                = opencl.InvalidDevice
	ErrInvalidContext               = opencl.InvalidContext
	ErrInvalidQueueProperties       = opencl.InvalidQueueProperties
	ErrInvalidCommandQueue          = opencl.InvalidCommandQueue
	ErrInvalidHostPtr               = opencl.InvalidHostPtr
	ErrInvalidMemObject             = opencl.InvalidMemObject
	ErrInvalidImageFormatDescriptor = opencl.InvalidImageFormatDescriptor
	ErrInvalidImageSize             = opencl.InvalidImageSize
	ErrInvalidSampler               = opencl.InvalidSampler
	ErrInvalidBinary                = opencl.InvalidBinary
	ErrInvalidBuildOptions          = opencl.InvalidBuildOptions
	ErrInvalidProgram               = opencl.InvalidProgram
	ErrInvalidProgramExecutable     = opencl.InvalidProgramExecutable
	ErrInvalidKernelName            = opencl.InvalidKernelName
	ErrInvalidKernelDefinition      = opencl.InvalidKernelDefinition
	ErrInvalidKernel                = opencl.InvalidKernel
	ErrInvalidArgIndex              = opencl.InvalidArgIndex
	ErrInvalidArgValue              = opencl.InvalidArgValue
	ErrInvalidArgSize               = opencl.InvalidArgSize
	ErrInvalidKernelArgs            = opencl.InvalidKernelArgs
	ErrInvalidWorkDimension         = opencl.InvalidWorkDimension
	ErrInvalidWorkGroupSize         = opencl.InvalidWorkGroupSize
	ErrInvalidWorkItemSize          = opencl.InvalidWorkItemSize
	ErrInvalidGlobalOffset          = opencl.InvalidGlobalOffset
	ErrInvalidEventWaitList         = opencl.InvalidEventWaitList
	ErrInvalidEvent                 = opencl.InvalidEvent
	ErrInvalidOperation             = opencl.InvalidOperation
	ErrInvalidBufferSize            = opencl.InvalidBufferSize
	ErrInvalidGlobalWorkSize        = opencl.InvalidGlobalWorkSize
	ErrInvalidProperty              = opencl.InvalidProperty
	ErrInvalidImageDescriptor       = opencl.InvalidImageDescriptor
	ErrInvalidCompilerOptions       = opencl.InvalidCompilerOptions
	ErrInvalidLinkerOptions         = opencl.InvalidLinkerOptions
	ErrInvalidDevicePartitionCount  = opencl.InvalidDevicePartitionCount
	ErrInvalidDeviceQueue           = opencl.InvalidDeviceQueue
)

// Error is a call that failed, in the driver or before it got there.
type Error struct {
	// Call is the OpenCL function, such as "clBuildProgram".
	Call string
	// Err is a [Status] or [ErrClosed], perhaps wrapped in an explanation.
	Err error
	// Log is what the compiler or linker said, if one failed.
	Log string
}

func (e *Error) Error() string {
	if e.Log != "" {
		return fmt.Sprintf("%s: %v:\n%s", e.Call, e.Err, e.Log)
	}
	return fmt.Sprintf("%s: %v", e.Call, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalidValue, fmt.Sprintf(format, args...))
}
