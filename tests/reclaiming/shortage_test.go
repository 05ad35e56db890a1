package reclaiming_test

import (
	"slices"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const shortageCases = "reclaim_shortage.c"

func TestOnlyCallsWithoutEffectAreRepeated(t *testing.T) {
	for title, test := range map[string]struct {
		name, call, failure string
		tries               int
		status              string
	}{
		"a command":           {"plain_read", "clEnqueueReadBuffer", "@1=-5", 2, "0"},
		"a creation":          {"sampler", "clCreateSampler", "@1=-6", 2, "0"},
		"a failed allocation": {"plain_read", "clEnqueueReadBuffer", "@1=-4", 2, "0"},
		"a lasting shortage":  {"plain_read", "clEnqueueReadBuffer", "=-5", 2, "-5"},
		"another error":       {"plain_read", "clEnqueueReadBuffer", "@1=-30", 1, "-30"},
		"a blocking command":  {"blocking_read", "clEnqueueReadBuffer", "@1=-5", 1, "-5"},
		"a finish":            {"finish", "clFinish", "@1=-5", 1, "-5"},
	} {
		t.Run(title, func(t *testing.T) {
			setup := rig.PatientOnDriver(t, "FAIL="+test.call+test.failure).With(leaks(10))
			result, record := recorded(t, setup, shortageCases, test.name)
			rig.ExpectEqual(t, "result", result, rig.Result{Stdout: test.status})
			rig.ExpectEqual(t, "tries", len(middle(t, record).Notes(test.call)), test.tries)
		})
	}
}

// The timeout is below the minute that the proxy waits for commands that can finish.
func TestARefusedCallDoesNotWaitForEverOnAUserEvent(t *testing.T) {
	setup := rig.OnDriver(t, room(200)).Proxied().With("OCL_PROXY_DEADLINE=100ms", leaks(1000))
	setup.Timeout = 30 * time.Second
	setup.Succeed(t, rig.Program(t, shortageCases), "all_behind_user_event")
}

func TestABlockedQueueDoesNotHoldUpTheOthers(t *testing.T) {
	setup := rig.PatientOnDriver(t, room(200), "COMPLETE=finish").With(leaks(5000))
	setup.Timeout = 30 * time.Second
	setup.Succeed(t, rig.Program(t, shortageCases), "half_behind_user_event")
}

func TestReleasedParentsGoOnlyWhenNothingElseHelps(t *testing.T) {
	for title, test := range map[string]struct {
		failures string
		gone     []string
	}{
		"no shortage":         {"", nil},
		"reclaiming cures it": {"clCreateSampler@1=-6", nil},
		"it does not":         {"clCreateSampler@1=-6,clCreateSampler@2=-6", []string{"context#2", "queue#2", "queue#3"}},
	} {
		t.Run(title, func(t *testing.T) {
			result, record := recorded(t, aging(t).Scripted("FAIL="+test.failures), shortageCases, "released_parents")
			rig.ExpectEqual(t, "gone early", released(record.Before(t, "begin"), "queue", "context"), nil)
			rig.ExpectEqual(t, "gone in the call", slices.Sorted(slices.Values(released(middle(t, record), "queue", "context"))), test.gone)
			rig.ExpectEqual(t, "the log", result.Log(), nil)
		})
	}
}

func TestDetachEndsEventsWhoseContextWent(t *testing.T) {
	recorded(t, eager(t).Scripted("FAIL=clCreateSampler@1=-6"), shortageCases, "detach_after_parents_went")
}

func TestLeakedKernelsAreNeverFreed(t *testing.T) {
	_, record := recorded(t, aging(t).Scripted("FAIL=clCreateSampler=-6"), shortageCases, "kernel_for_each_launch")
	running := record.Before(t, "end")
	rig.ExpectEqual(t, "events reclaimed", len(released(running, "event")), enoughToAge)
	rig.ExpectEqual(t, "others freed", released(running, "kernel", "program", "buffer"), nil)
}
