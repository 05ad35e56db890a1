//go:build ignore

// This program uses package cl, and leaves its objects open unless it is given an argument.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"oclproxy.example/oclproxy/cl"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func work(ctx context.Context) error {
	gpu := must(cl.NewContext(must(cl.Devices(cl.AnyDevice))[0]))
	defer runtime.KeepAlive(gpu)
	scope := gpu.Scope()
	defer runtime.KeepAlive(scope)
	queue, buffer := must(scope.NewQueue(nil)), must(cl.NewBufferFrom(scope, cl.ReadWrite, []int32{1, 2, 3}))
	kernel := must(must(scope.Build(`kernel void k(global int *v) {}`)).Kernel("k"))
	check(kernel.Launch(queue, cl.Items(1), buffer.Arg()))
	values := make([]int32, 3)
	check(buffer.Read(ctx, queue, 0, values))
	fmt.Println(values)
	if len(os.Args) > 1 {
		return gpu.Close()
	}
	return nil
}

func main() { cl.Main(work) }
