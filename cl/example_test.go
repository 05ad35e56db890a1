package cl_test

import (
	"context"
	"fmt"
	"log"

	"oclproxy.example/oclproxy/cl"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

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
