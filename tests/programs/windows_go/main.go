//go:build ignore

// This program uses package cl, and leaves its objects open unless it is given an argument.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"oclproxy.example/oclproxy/cl"
	"oclproxy.example/oclproxy/internal/must"
)

func work(ctx context.Context) error {
	gpu := must.Get(cl.NewContext(must.Get(cl.Devices(cl.AnyDevice))[0]))
	defer runtime.KeepAlive(gpu)
	scope := gpu.Scope()
	defer runtime.KeepAlive(scope)
	queue, buffer := must.Get(scope.NewQueue(nil)), must.Get(cl.NewBufferFrom(scope, cl.ReadWrite, []int32{1, 2, 3}))
	kernel := must.Get(must.Get(scope.Build(`kernel void k(global int *v) {}`)).Kernel("k"))
	must.Do(kernel.Launch(queue, cl.Items(1), buffer.Arg()))
	values := make([]int32, 3)
	must.Do(buffer.Read(ctx, queue, 0, values))
	fmt.Println(values)
	if len(os.Args) > 1 {
		return gpu.Close()
	}
	return nil
}

func main() { cl.Main(work) }
