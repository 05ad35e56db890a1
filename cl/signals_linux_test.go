package cl_test

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"oclproxy.example/oclproxy/cl"
)

var nowhere *int

func TestTheServiceKeepsItsSignals(t *testing.T) {
	heard := make(chan os.Signal, 1)
	signal.Notify(heard, syscall.SIGUSR1)
	defer signal.Stop(heard)
	gpu, q := open(t)
	b := ints(gpu, 0)
	check(addKernel(gpu).Launch(q, cl.Items(1), b.Arg(), cl.Value[int32](1)))
	expect(t, contents(q, b), []int32{1})

	check(syscall.Kill(os.Getpid(), syscall.SIGUSR1))
	<-heard
	var all sync.WaitGroup
	for range 100 {
		all.Go(func() {
			defer func() { expectText(t, recover().(runtime.Error).Error(), "nil pointer") }()
			*nowhere = 1
		})
	}
	all.Wait()
}
