package gomodule_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"oclproxy.example/oclproxy/cl"
	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

// TestMain makes this binary a program that uses cl, if it is given the name of an ending.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "ending" {
		cl.Main(func(ctx context.Context) error { return leakAndEnd(ctx, os.Args[2]) })
	}
	rig.Main(m)
}

func leakAndEnd(ctx context.Context, ending string) error {
	devices, err := cl.Devices(cl.AnyDevice)
	if err != nil {
		fmt.Println(errors.Is(err, cl.ErrNoDriver))
		return err
	}
	gpu := must.Get(cl.NewContext(devices[0]))
	scope := gpu.Scope()
	defer runtime.KeepAlive(scope)
	queue, buffer := must.Get(scope.NewQueue(nil)), must.Get(cl.NewBuffer[int32](scope, 0, 1024))
	kernel := must.Get(must.Get(scope.Build(`kernel void k(global int *v) {}`)).Kernel("k"))
	var launched *cl.Event
	must.Do(kernel.Launch(queue.Record(&launched), cl.Items(1), must.Get(buffer.Slice(0, 1)).Arg()))
	switch ending {
	case "scope":
		must.Do(queue.Finish(context.Background()))
		must.Do(scope.Close())
		must.Get(cl.NewBuffer[int32](gpu, 0, 1))
	case "context":
		must.Do(gpu.Close())
		os.Exit(0)
	case "sigterm":
		must.Do(syscall.Kill(os.Getpid(), syscall.SIGTERM))
		<-ctx.Done()
	case "read":
		values := must.Get(cl.NewBufferFrom(scope, 0, []int32{1, 2, 3}))
		for _, ctx := range []context.Context{context.Background(), ctx} {
			got := make([]int32, 3)
			must.Do(values.Read(ctx, queue, 0, got))
			fmt.Println(got)
		}
	case "closes":
		var closers sync.WaitGroup
		for range 4 {
			closers.Go(func() {
				for range 2000 {
					must.Do(must.Get(cl.NewContext(devices[0])).Close())
				}
			})
		}
		closers.Wait()
	case "panic":
		panic("on purpose")
	}
	return ctx.Err()
}

func tool(t *testing.T, folder string, env []string, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

var noCgo = []string{"CGO_ENABLED=0"}
