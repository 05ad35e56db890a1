package cl_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"oclproxy.example/oclproxy/cl"
)

// In these examples, must and check stop the program on an error.
func Example() {
	device := must(cl.Devices(cl.AnyDevice))[0]
	gpu := must(cl.NewContext(device))
	defer gpu.Close() // closes all that is made below
	queue := must(gpu.NewQueue(device))
	program := must(gpu.Build(`kernel void scale(global float *v, float by) { v[get_global_id(0)] *= by; }`))
	scale := must(program.Kernel("scale"))

	values := []float32{1, 2, 3}
	buffer := must(cl.NewBufferFrom(gpu, cl.ReadWrite, values))
	check(scale.Launch(queue, cl.Items(len(values)), buffer.Arg(), cl.Value[float32](10)))
	check(buffer.Read(context.Background(), queue, 0, values))
	fmt.Println(values)
	// Output: [10 20 30]
}

func ExampleContext_Scope() {
	gpu := must(cl.NewContext(must(cl.Devices(cl.AnyDevice))[0]))
	defer gpu.Close()
	queue := must(gpu.NewQueue(nil))

	request := gpu.Scope()
	buffer := must(cl.NewBuffer[int32](request, cl.ReadWrite, 4))
	check(request.Close())

	fmt.Println(buffer.Fill(queue, 1, 0, 4))
	// Output: clEnqueueFillBuffer: the buffer is already closed
}

func ExampleContext_Build() {
	gpu := must(cl.NewContext(must(cl.Devices(cl.AnyDevice))[0]))
	defer gpu.Close()

	_, err := gpu.Build(`kernel void broken(global int *v) { *v = missing; }`)
	if failure, ok := errors.AsType[*cl.Error](err); ok {
		fmt.Println(failure.Call, errors.Is(err, cl.ErrBuildProgramFailure), failure.Log != "")
	}
	// Output: clBuildProgram true true
}

func ExampleQueue_Record() {
	gpu := must(cl.NewContext(must(cl.Devices(cl.AnyDevice))[0]))
	defer gpu.Close()
	first, second := must(gpu.NewQueue(nil)), must(gpu.NewQueue(nil))
	buffer := must(cl.NewBuffer[int32](gpu, cl.ReadWrite, 3))

	var filled *cl.Event
	check(buffer.Fill(first.Record(&filled), 7, 0, 3))
	defer filled.Close()
	check(first.Flush())

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	values := make([]int32, 3)
	check(buffer.Read(ctx, second.After(filled), 0, values))
	fmt.Println(values)
	// Output: [7 7 7]
}

func ExampleBuffer_Map() {
	gpu := must(cl.NewContext(must(cl.Devices(cl.AnyDevice))[0]))
	defer gpu.Close()
	queue := must(gpu.NewQueue(nil))
	buffer := must(cl.NewBufferFrom(gpu, cl.ReadWrite, []int32{1, 2, 3}))

	mapping := must(buffer.Map(context.Background(), queue, cl.MapRead, 1, 2))
	defer mapping.Close()
	fmt.Println(mapping.Data())
	// Output: [2 3]
}
