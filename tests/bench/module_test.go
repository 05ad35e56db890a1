package bench_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"

	"oclproxy.example/oclproxy/cl"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

const stepUp = `kernel void step_up(global float *v) { v[get_global_id(0)] += 1; }`

func (b bench) check(errs ...error) {
	b.Helper()
	if err := errors.Join(errs...); err != nil {
		b.Fatal(err)
	}
}

// talkTo starts a program, and gives a function that sends it a line and reads a number. The program ends with the input.
func (b bench) talkTo(cmd *exec.Cmd) (ask func(line ...any) float64, end func()) {
	input, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	b.check(inErr, outErr, cmd.Start())
	answers := bufio.NewReader(output)
	return func(line ...any) (answer float64) {
		_, asking := fmt.Fprintln(input, line...)
		_, reading := fmt.Fscanln(answers, &answer)
		b.check(asking, reading)
		return answer
	}, func() { b.check(input.Close(), cmd.Wait()) }
}

func module(b bench) {
	b.Setenv("OCL_ICD_VENDORS", rig.PoCL.Library)
	devices, err := cl.Devices(cl.AnyDevice)
	b.check(err)
	for _, items := range []int{1 << 10, b.size(1<<18, 16)} {
		roundTrips(b, devices[0], items)
	}
	for _, count := range []int{b.size(1000, 2), b.size(10_000, 20)} {
		b.compare("module objects", count, contender{"cl", func() []figure { return objects(b, devices[0], count) }})
	}
}

// roundTrips times a write, launch and read, beside the same loop in C with no proxy.
func roundTrips(b bench, device *cl.Device, items int) {
	gpu, err := cl.NewContext(device)
	b.check(err)
	defer gpu.Close()
	queue, queueErr := gpu.NewQueue(nil)
	program, buildErr := gpu.Build(stepUp)
	kernel, kernelErr := program.Kernel("step_up")
	buffer, bufferErr := cl.NewBuffer[float32](gpu, cl.ReadWrite, items)
	b.check(queueErr, buildErr, kernelErr, bufferErr)
	twin, _ := rig.On(rig.PoCL).Command(b, rig.Program(b, "bench_round_trip.c", "-O2"), stepUp, fmt.Sprint(items))
	ask, end := b.talkTo(twin)
	defer end()

	values, times := make([]float32, items), b.size(1000, 2)
	inGo := func(name string, ctx context.Context) contender {
		return contender{name, func() []figure {
			return []figure{timed("round-trip", times, func() {
				if err := errors.Join(buffer.Write(ctx, queue, 0, values), kernel.Launch(queue, cl.Items(items), buffer.Arg()),
					buffer.Read(ctx, queue, 0, values)); err != nil {
					b.Fatal(err)
				}
			})}
		}}
	}
	inC := contender{"C", func() []figure { return []figure{{"round-trip", ask(times) / float64(times), "ns"}} }}
	b.compare("module", items, inC, inGo("cl", context.Background()), inGo("cl-cancellable", b.Context()))
}

// objects times making and closing things while many are open.
func objects(b bench, device *cl.Device, count int) []figure {
	var contexts []*cl.Context
	open := func() *cl.Context {
		gpu, err := cl.NewContext(device)
		b.check(err)
		contexts = append(contexts, gpu)
		return gpu
	}
	newBuffer := func(in *cl.Context) {
		if _, err := cl.NewBuffer[float32](in, cl.ReadWrite, 1); err != nil {
			b.Fatal(err)
		}
	}
	first := open()
	return []figure{
		timed("new-buffer", count, func() { newBuffer(first) }),
		timed("scope", count, func() {
			scope := first.Scope()
			newBuffer(scope)
			b.check(scope.Close())
		}),
		timed("new-context", count/10+1, func() { newBuffer(open()) }),
		timed("close-context", len(contexts), func() {
			b.check(contexts[len(contexts)-1].Close())
			contexts = contexts[:len(contexts)-1]
		}),
	}
}
