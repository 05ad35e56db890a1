package cl_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"oclproxy.example/oclproxy/cl"
)

func TestUseAfterClose(t *testing.T) {
	gpu, q := open(t)
	add, b := addKernel(gpu), ints(gpu, 0)
	check(b.Close())
	check(b.Close())
	expectError(t, add.Launch(q, cl.Items(1), b.Arg(), cl.Value[int32](1)), cl.ErrClosed)
	expectError(t, errorOf(b.Map(background, q, cl.MapRead, 0, 1)), cl.ErrClosed)
	check(gpu.Close())
	for _, err := range []error{
		q.Flush(), q.Finish(background), errorOf(add.WorkGroupSize(firstDevice())), errorOf(gpu.Build(addSource)),
		errorOf(gpu.Scope().NewUserEvent()), gpu.Own(b), q.Borrow(nil),
	} {
		expectError(t, err, cl.ErrClosed)
	}
}

// A deferred Close often meets the nil of a call that failed.
func TestNilObjects(t *testing.T) {
	gpu, q := open(t)
	var (
		svm     *cl.SVM[int32]
		sampler *cl.Sampler
		user    *cl.UserEvent
		kernel  *cl.Kernel
	)
	for _, r := range []cl.Resource{
		svm, sampler, user, kernel, (*cl.Event)(nil), (*cl.Buffer[int32])(nil), (*cl.Image)(nil), (*cl.Mapping[byte])(nil),
		(*cl.Program)(nil), (*cl.Queue)(nil), (*cl.Context)(nil), (*cl.Device)(nil),
	} {
		expectError(t, r.Close(), nil)
		expectError(t, gpu.Own(r), cl.ErrInvalidValue)
	}
	for _, err := range []error{
		user.Complete(), svm.Unmap(q), svm.Map(background, q, cl.MapRead), kernel.Launch(q, cl.Items(1)), gpu.Own(nil),
		errorOf(kernel.WorkGroupSize(nil)), addKernel(gpu).Launch(q, cl.Items(1), svm.Arg(), sampler.Arg()),
	} {
		expectError(t, err, cl.ErrInvalidValue)
	}
}

func TestCloseRacesWithCloseAndUse(t *testing.T) {
	for range 20 {
		gpu, _ := open(t)
		scope := gpu.Scope()
		q, b := must(scope.NewQueue(nil)), ints(scope, 1)
		var all sync.WaitGroup
		for range 2 {
			all.Go(func() {
				var err error
				for err == nil {
					var e *cl.Event
					err = errors.Join(b.Write(t.Context(), q.Record(&e), 0, []int32{2}), errorOf(cl.NewBuffer[int32](scope, 0, 1)))
					runtime.Gosched()
				}
				expectError(t, err, cl.ErrClosed)
			})
		}
		contents(q, b)
		for _, r := range []cl.Resource{b, b, q, scope, gpu, gpu} {
			all.Go(func() { expectError(t, r.Close(), nil) })
		}
		all.Wait()
	}
	eventually(func() bool { return cl.ReadStats().Live["context"] == 0 })
}

func TestClosingAContextEndsItsWaits(t *testing.T) {
	gpu, _ := open(t)
	e := must(gpu.NewUserEvent())
	waited := make(chan error)
	go func() { waited <- e.Wait(t.Context()) }()
	done := e.Done()
	runtime.Gosched()
	check(gpu.Close())
	<-done
	expect(t, <-waited != nil, true)
}

func TestBorrowKeepsTheObjectAlive(t *testing.T) {
	gpu, _ := open(t)
	b, own := ints(gpu, 1), errors.New("the borrower's")
	before := cl.ReadStats().Live["buffer"]
	expectError(t, b.Borrow(func(handle uintptr) error {
		expect(t, handle != 0, true)
		check(b.Close())
		expect(t, cl.ReadStats().Live["buffer"], before)
		return own
	}), own)
	eventually(func() bool { return cl.ReadStats().Live["buffer"] < before })
}
