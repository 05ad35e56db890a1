package stress_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const (
	oddError       = -1234 // which nothing else gives
	outOfResources = -5    // after which the proxy may make room and try again
)

var endings = []string{"release", "detach", "exit"}

// A driverCall is the nth call of a function in a run of stress_steps.c.
type driverCall struct {
	function string
	nth      int
	ending   bool // it comes after the objects have been used
}

func (c driverCall) String() string { return fmt.Sprintf("%s@%d", c.function, c.nth) }

// driverCalls lists the calls of an undisturbed run. Those before the ending are the same in each, and can be left out.
func driverCalls(t *testing.T, setup rig.Setup, ending string, withUse bool) (calls []driverCall) {
	result, record := setup.With(rig.Patient).Recorded(t, rig.Program(t, "stress_steps.c"), ending)
	rig.RequireQuietEnding(t, result)
	record.RequireOrderlyRelease(t)
	seen, use, end := map[string]int{}, len(record.Before(t, "using")), len(record.Before(t, "ending"))
	for i, line := range record {
		if function, _, _ := strings.Cut(line, " "); strings.HasPrefix(function, "cl") {
			if seen[function]++; i > end || withUse && i > use {
				calls = append(calls, driverCall{function, seen[function], i > end})
			}
		}
	}
	if len(calls) == 0 {
		t.Fatalf("no calls\n%s", record)
	}
	t.Logf("%d driver calls when ending by %s", len(calls), ending)
	return calls
}

func TestEachDriverCallFails(t *testing.T) {
	t.Parallel()
	setup := rig.OnDriver(t).Proxied()
	for _, ending := range endings {
		failEach(t, setup, ending, ending == "detach", oddError)
	}
}

func failEach(t *testing.T, setup rig.Setup, ending string, withUse bool, status int) {
	runs := newCrowd(4)
	defer runs.Wait()
	for _, call := range driverCalls(t, setup, ending, withUse) {
		runs.run(t, fmt.Sprintf("%s/%v", ending, call), func(t *testing.T) {
			failing := setup.With("OCL_PROXY_DEADLINE=5s").Scripted(fmt.Sprintf("FAIL=%v=%d", call, status))
			result, record := failing.Recorded(t, rig.Program(t, "stress_steps.c"), ending)
			defer logIfFailed(t, result, record)
			rig.RequireOwnEnding(t, result)
			checkFailure(t, result, record, ending, call, status)
		})
	}
}

func logIfFailed(t *testing.T, result rig.Result, record rig.Record) {
	if t.Failed() {
		t.Logf("%s%s", result, record)
	}
}

func checkFailure(t *testing.T, result rig.Result, record rig.Record, ending string, call driverCall, status int) {
	failure := fmt.Sprintf("failed %s %d", call.function, status)
	before, after := record.Before(t, failure), record.After(t, failure)
	logged := strings.Join(complaints(result), "\n")
	heard := logged != "" || call.function == "clSVMFree" // which has no way to tell
	if steps := before.Notes("step"); len(steps) > len(before.Notes("returned")) {
		returned := after.Notes("returned")[0]
		heard = heard || returned != "0"
		repeated := status == outOfResources && len(after.Before(t, "returned "+returned).Notes(call.function)) > 0
		if strings.TrimPrefix(steps[len(steps)-1], "ext.") == call.function && !repeated {
			rig.ExpectEqual(t, "the status that the caller got", returned, strconv.Itoa(status))
		}
	}
	checkCallbacks(t, result, record)

	if ending != "exit" {
		record = record.Before(t, "exiting")
	}
	switch left := record.Unreleased(); {
	case len(left) == 0:
	case !heard:
		t.Errorf("%q leaked, and neither the caller nor the log heard of it", left)
	case ending == "exit" && call.function == "clSetUserEventStatus" && strings.Contains(logged, "abandoned"):
		// Its queue cannot be drained.
	case len(left) > 1 || !neededToRelease(before[len(before)-1], left[0], logged):
		t.Errorf("never released: %q", left)
	}
}

// neededToRelease reports whether an object cannot be given back without the call in this line of the record.
func neededToRelease(line, object, logged string) bool {
	words := strings.Fields(line)
	givesBack := strings.Contains(words[0], "Release") || strings.Contains(words[0], "Free")
	return givesBack && slices.Contains(words, object) || words[0] == "clGetExtensionFunctionAddressForPlatform" ||
		strings.HasPrefix(object, "mapping#") && strings.Contains(logged, "could not unmap")
}

func checkCallbacks(t *testing.T, result rig.Result, record rig.Record) {
	callbacks := record.Notes("callback")
	rig.ExpectEqual(t, "callbacks, each once at most", slices.Compact(slices.Clone(callbacks)), callbacks)
	if strings.Contains(result.Stderr, "internal error") {
		t.Error("the proxy had an internal error")
	}
}

func TestEachDriverCallStalls(t *testing.T) {
	setup := rig.OnDriver(t).Proxied()
	for _, ending := range endings {
		stallEach(t, setup, ending, ending == "release")
	}
}

// stallEach has a stall in teardown hold up that teardown. During any other, a second thread detaches, or exits.
func stallEach(t *testing.T, setup rig.Setup, ending string, withUse bool) {
	var planned, stalled atomic.Int64
	runs := newCrowd(8)
	for _, call := range driverCalls(t, setup, ending, withUse) {
		commands := [][]string{{ending}}
		if !call.ending || ending == "release" {
			commands = [][]string{{ending, "detach"}, {ending, "exit"}}
		}
		for _, args := range commands {
			runs.run(t, fmt.Sprintf("%s/%v", strings.Join(args, "-"), call), func(t *testing.T) {
				if planned.Add(1); stall(t, setup, call, args) {
					stalled.Add(1)
				}
			})
		}
	}
	// On a busy machine, teardown can miss so short a deadline before it comes to the call.
	if runs.Wait(); 2*stalled.Load() < planned.Load() {
		t.Errorf("only %d of %d runs came to their stall", stalled.Load(), planned.Load())
	}
}

func stall(t *testing.T, setup rig.Setup, call driverCall, args []string) (stalled bool) {
	setup = setup.With("OCL_PROXY_DEADLINE=200ms").Scripted(fmt.Sprintf("STALL=%v=resume", call))
	setup.Timeout = 30 * time.Second
	result, record := setup.Recorded(t, rig.Program(t, "stress_steps.c"), args...)
	defer logIfFailed(t, result, record)
	rig.RequireOwnEnding(t, result)
	checkCallbacks(t, result, record)
	if args[len(args)-1] == "detach" {
		rig.ExpectEqual(t, "never released", record.Before(t, "exiting").Unreleased(), nil)
	}
	return len(record.Notes("stalled")) > 0
}
