//go:build ignore

// This program releases from finalizers, as go-opencl does, and has such a binding's bug: two wrappers of one object.
package main

// #cgo LDFLAGS: -lOpenCL
// #define CL_TARGET_OPENCL_VERSION 120
// #include <CL/cl.h>
import "C"

import (
	"fmt"
	"runtime"
	"time"
)

type buffer struct {
	memory C.cl_mem
	_      [32]byte // Go packs tiny objects together, and may never finalize them
}

var statuses = make(chan C.cl_int)

func wrap(memory C.cl_mem) {
	runtime.SetFinalizer(&buffer{memory: memory}, func(b *buffer) { statuses <- C.clReleaseMemObject(b.memory) })
}

func main() {
	var platform C.cl_platform_id
	var device C.cl_device_id
	C.clGetPlatformIDs(1, &platform, nil)
	C.clGetDeviceIDs(platform, C.CL_DEVICE_TYPE_ALL, 1, &device, nil)
	context := C.clCreateContext(nil, 1, &device, nil, nil, nil)
	memory := C.clCreateBuffer(context, 0, 4, nil, nil)
	wrap(memory)
	wrap(memory)
	go func() {
		for range time.Tick(time.Millisecond) {
			runtime.GC()
		}
	}()
	fmt.Println(<-statuses, <-statuses)
}
