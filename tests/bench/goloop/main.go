// Command goloop times a write, launch, read loop through package cl, beside the same loop in C with no proxy.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"oclproxy.example/oclproxy/cl"
)

const source = `kernel void step_up(global float *v) { v[get_global_id(0)] += 1; }`

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: goloop ROUND_TRIP")
	}
	for _, items := range []int{1 << 10, 1 << 18} {
		if err := compare(os.Stdout, os.Args[1], items, 21, 200); err != nil {
			log.Fatal(err)
		}
	}
}

// compare takes turns between the two loops, so that a change in the machine's load falls on both.
func compare(out io.Writer, twin string, items, rounds, iterations int) error {
	step, closer, err := prepare(items)
	defer closer.Close()
	if err != nil {
		return err
	}
	cmd := exec.Command(twin, source, strconv.Itoa(items))
	cmd.Stderr = os.Stderr
	ask, inErr := cmd.StdinPipe()
	answer, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	defer ask.Close()
	inC, inGo := make([]time.Duration, rounds), make([]time.Duration, rounds)
	for round := range rounds {
		fmt.Fprintln(ask, iterations)
		if _, err := fmt.Fscan(answer, &inC[round]); err != nil {
			return fmt.Errorf("%s: %w", twin, err)
		}
		start := time.Now()
		for range iterations {
			if err := step(); err != nil {
				return err
			}
		}
		inGo[round] = time.Since(start)
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[rounds/2].Seconds() * 1e6 / float64(iterations)
	}
	c, g := median(inC), median(inGo)
	fmt.Fprintf(out, "write, launch, read %6d floats: C %.1f µs, cl %.1f µs, %+.1f%%\n", items, c, g, (g/c-1)*100)
	return errors.Join(ask.Close(), cmd.Wait())
}

func prepare(items int) (step func() error, gpu *cl.Context, _ error) {
	devices, err := cl.Devices(cl.AnyDevice)
	if err != nil {
		return nil, nil, err
	}
	gpu, contextErr := cl.NewContext(devices[0])
	queue, queueErr := gpu.NewQueue(nil)
	program, buildErr := gpu.Build(source)
	kernel, kernelErr := program.Kernel("step_up")
	buffer, bufferErr := cl.NewBuffer[float32](gpu, cl.ReadWrite, items)
	ctx, values := context.Background(), make([]float32, items)
	return func() error {
		return errors.Join(buffer.Write(ctx, queue, 0, values), kernel.Launch(queue, cl.Items(items), buffer.Arg()),
			buffer.Read(ctx, queue, 0, values))
	}, gpu, errors.Join(contextErr, queueErr, buildErr, kernelErr, bufferErr)
}
