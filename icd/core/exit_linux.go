package main

import (
	"context"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/exitlist"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

var watchdog *time.Timer

func prepareEnding() {
	if edge.HoldsExit = tearsDown(); edge.HoldsExit {
		hooks := exitlist.Hooks{Heard: edge.OnExitHeard, AtExit: edge.AtExit, AtRuntimeExit: edge.AtRuntimeExit, AtQuickExit: edge.AtQuickExit}
		process.runtime.Runtime = exitlist.NewRuntime(hooks, process.runtime.Runtime)
	}
}

func (t *thread) exitEvent(c *api.Call) {
	switch c.Stage {
	case api.StageExitHeard:
		t.exits = true
		exitHeard()
	case api.StageExit:
		status := int(int32(c.Args[0]))
		if wanted := exit(t.caller, status); wanted != status {
			c.Result = uintptr(wanted)
		}
	case api.StageExited:
		watchdog.Stop()
	}
}

// exitHeard comes before each exit handler of the runtime that has not been held yet.
func exitHeard() {
	if exitState.tornDown.Load() {
		return
	}
	if proxy.Log.Broken() || process.runtime.Hold() != nil {
		// The runtime will now be destroyed before its users, so their releases must not reach it.
		edge.Gate.Store(api.GateTerminating)
	}
}

// exit comes after the program's last destructor. It tears down, reports, and lets the runtime end if that is safe.
// It gives the status to exit with.
func exit(c *registry.Caller, status int) int {
	debug.SetGCPercent(400) // little that is allocated from here on becomes garbage
	t := proxy.Teardown(teardown.Departure)
	if !edge.HoldsExit {
		return proxy.End(proxy.Survey(t), status)
	}
	deadline := proxy.Settings.Deadline
	gate.turn.Lock()
	closeGate(0)
	exitState.begun.Store(true)
	proxy.Registry.RequestSweeps()
	quiet := &silence{upTo: ^uintptr(0), decided: make(chan struct{})}
	quiet.decide(true)
	callbacks.silence.Store(quiet)

	var left []registry.Node
	if !proxy.Log.Broken() {
		left = proxy.Inventory(t)
	}
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	idle := !proxy.Log.Broken() && inTime(ctx, func() { proxy.Question(left) }) && tearDown(t, left).Idle()
	gate.turn.Unlock()
	idle = idle && !proxy.MayUseHostMemory(0) &&
		teardown.Await(ctx, func() bool {
			return proxy.Quiet() && proxy.Registry.CallsInFlight() == c.Depth()+int(gate.waiting.Load())
		})
	exitHeard()
	exitState.tornDown.Store(true)
	if status = proxy.End(left, status); !idle {
		// Something may still use what the runtime's handlers would destroy, so they never run.
		flushStreams()
		return status
	}
	watchdog = time.AfterFunc(deadline, func() {
		proxy.Log.Printf("the runtime is stuck in its own exit handlers after %v; ending the process", deadline)
		ctx, cancel := context.WithTimeout(context.Background(), deadline)
		defer cancel()
		inTime(ctx, func() {
			flushStreams()
			loader.Invoke(linker.Symbol("fcloseall")) // unlike fflush, it does not wait for a thread that is reading
		})
		unix.Exit(status)
	})
	process.runtime.LetGo(edge.OnExited)
	return status
}

// inTime does work on another thread, and reports whether it ended before the deadline.
func inTime(ctx context.Context, work func()) bool {
	done := make(chan bool, 1)
	go func() {
		defer proxy.Log.Recover(nil)
		work()
		done <- true
	}()
	return within(ctx, done)
}

// flushStreams flushes C++'s standard output and log. The last module that uses them does so as it ends, and that may
// be one of the runtime's.
func flushStreams() {
	for stream, flush := range map[string]string{
		"_ZSt4cout": "_ZNSo5flushEv", "_ZSt4clog": "_ZNSo5flushEv",
		"_ZSt5wcout": "_ZNSt13basic_ostreamIwSt11char_traitsIwEE5flushEv",
	} {
		// A stream that nobody has constructed has no virtual table.
		if stream, flush := linker.Symbol(stream), linker.Symbol(flush); stream != 0 && flush != 0 && *foreign.At[uintptr](stream) != 0 {
			loader.Invoke(flush, stream)
		}
	}
}
