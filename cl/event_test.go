package cl_test

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"
	"time"
	"weak"

	"oclproxy.example/oclproxy/cl"
)

func TestUserEventGatesACommand(t *testing.T) {
	gpu, q := open(t, cl.Profiling)
	gate, b := must(gpu.NewUserEvent()), ints(gpu, 0)
	var filled *cl.Event
	check(b.Fill(q.After(&gate.Event).Record(&filled), 1, 0, 1))
	check(cl.Barrier(q))
	expect(t, must(filled.State()) > cl.Running, true)
	done := filled.Done()
	check(gate.Complete())
	check(cl.WaitAll(t.Context(), &gate.Event, filled))
	<-done
	expect(t, must(filled.State()), cl.Complete)
	p := must(filled.Profile())
	expect(t, p.Ended > 0 && p.Elapsed() >= 0, true)
	expect(t, contents(q, b), []int32{1})
}

func TestAFailedUserEventFailsItsWait(t *testing.T) {
	gpu, _ := open(t)
	e := must(gpu.NewUserEvent())
	check(e.Fail())
	expectError(t, e.Wait(t.Context()), cl.ErrInvalidOperation)
	expectError(t, errorOf(e.State()), cl.ErrInvalidOperation)
}

func TestAnEndedCommandWinsOverACancelledWait(t *testing.T) {
	gpu, _ := open(t)
	e := must(gpu.NewUserEvent())
	ctx, cancel := context.WithCancel(background)
	cancel()
	expectError(t, e.Wait(ctx), context.Canceled)
	check(e.Complete())
	for range 20 {
		expectError(t, e.Wait(ctx), nil)
	}
}

// cancelledOnceWaiting lets a command be enqueued, and then cancels the wait for it.
type cancelledOnceWaiting struct {
	context.Context
	cancel func()
}

func (c cancelledOnceWaiting) Done() <-chan struct{} {
	c.cancel()
	return c.Context.Done()
}

func TestMemoryStaysPinnedAfterCancellation(t *testing.T) {
	gpu, q := open(t)
	gate, b := must(gpu.NewUserEvent()), must(cl.NewBuffer[int32](gpu, 0, 1024))
	ctx, cancel := context.WithCancel(background)
	values := &[1024]int32{7}
	memory := weak.Make(values)
	expectError(t, b.Write(cancelledOnceWaiting{ctx, cancel}, q.After(&gate.Event), 0, values[:]), context.Canceled)
	runtime.GC()
	runtime.GC()
	expect(t, memory.Value() != nil, true)
	check(gate.Complete())
	expect(t, contents(q, b)[0], 7)
	eventually(func() bool { return memory.Value() == nil })
}

func TestManyWaitsTakeFewThreads(t *testing.T) {
	gpu, q := open(t)
	gate, threads := must(gpu.NewUserEvent()), pprof.Lookup("threadcreate")
	events := make([]*cl.Event, 1000)
	for i := range events {
		check(cl.Marker(q.After(&gate.Event).Record(&events[i])))
	}
	before := threads.Count()
	var started, waits sync.WaitGroup
	for i, e := range events {
		started.Add(1)
		waits.Go(func() {
			started.Done()
			expectError(t, e.Wait([]context.Context{background, t.Context()}[i%2]), nil)
		})
	}
	started.Wait()
	time.Sleep(200 * time.Millisecond) // time for threads to appear, if they are going to
	if grown := threads.Count() - before; grown > 100+runtime.GOMAXPROCS(0) {
		t.Errorf("the waits took %d threads", grown)
	}
	check(gate.Complete())
	waits.Wait()
}

func TestAReclaimedEventStillWorks(t *testing.T) {
	gpu, q := open(t, cl.Profiling)
	b, scope := ints(gpu, 0), gpu.Scope()
	var oldest, e *cl.Event
	check(b.Fill(q.Record(&oldest), 1, 0, 1))
	check(oldest.Wait(background))
	profile, before := must(oldest.Profile()), cl.ReadStats().Reclaimed
	for cl.ReadStats().Reclaimed < before+1000 {
		for range 500 {
			check(b.Fill(q.Record(&e), 2, 0, 1))
			check(scope.Own(e))
			check(e.Wait(background))
		}
	}
	check(oldest.Wait(t.Context()))
	<-oldest.Done()
	expect(t, must(oldest.Profile()), profile)
	expect(t, contents(q.After(oldest), b), []int32{2})
	check(scope.Close())
	expectError(t, e.Wait(background), cl.ErrClosed)
}
