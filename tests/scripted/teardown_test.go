package scripted_test

import (
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// slow leaves every command unfinished until something waits for it.
const slow = "COMPLETE=finish"

var nodeKinds = []string{
	"sub-device", "context", "queue", "buffer", "sub-buffer", "image", "pipe", "mapping", "svm", "usm", "sampler",
	"program", "kernel", "command-buffer", "semaphore", "event",
}

// requireFullTeardown checks the record of a program that leaked every kind, up to the end of its teardown.
func requireFullTeardown(t *testing.T, record rig.Record) {
	t.Helper()
	leaked := record.Before(t, "leaked").Unreleased()
	for _, kind := range nodeKinds {
		if !slices.Contains(leaked, kind+"#1") {
			t.Errorf("the program leaked no %s", kind)
		}
	}
	record.RequireOrderlyRelease(t)
	rig.ExpectEqual(t, "objects left in the driver", slices.DeleteFunc(leaked, func(object string) bool {
		return slices.Contains(record.Notes("destroyed"), object)
	}), nil)

	teardown := record.After(t, "leaked")
	teardown.RequireSequence(t, "clEnqueueMarkerWithWaitList queue#1", "clFinish queue#1", "done event#1 0",
		"clGetEventProfilingInfo event#1", "released event#1")
	rig.ExpectEqual(t, "released before the drain", teardown.Before(t, "clFinish queue#1").Notes("released"), nil)
}

func TestDetachReleasesEveryKind(t *testing.T) {
	_, record := teardownCases.succeedQuietly(t, proxied(t, slow), "detach_every_kind")
	requireFullTeardown(t, record.Before(t, "detached"))
}

func TestDetachFiresCallbacks(t *testing.T) {
	_, record := teardownCases.succeedQuietly(t, proxied(t, slow), "detach_with_callbacks")
	rig.ExpectEqual(t, "callbacks", record.Notes("callback"), []string{"event", "newer-buffer", "older-buffer", "context"})
}

func TestOldHandlesAreRefusedAfterAttachingAgain(t *testing.T) {
	result, record := teardownCases.succeed(t, proxied(t), "use_old_handles_after_attaching_again")
	record.Before(t, "detached").RequireOrderlyRelease(t)
	record.RequireSequence(t, "detached", "released context#2", "detached", "detached")
	record.RequireOrderlyRelease(t)
	rig.ExpectEqual(t, "lines logged, one for each old handle", len(result.Log()), 4)
}

func TestDetachingOneContextLeavesTheOther(t *testing.T) {
	_, record := teardownCases.succeed(t, proxied(t), "detach_one_of_two")
	detach := record.Before(t, "detached")
	rig.ExpectEqual(t, "unreleased", detach.Unreleased(), []string{"context#2", "queue#2", "buffer#2", "event#1"})
	rig.ExpectEqual(t, "queues drained", detach.Notes("clFinish"), []string{"queue#1"})
	if !rig.Windows { // which has no teardown at exit
		record.RequireOrderlyRelease(t)
	}
}

func TestUnsetUserEventDoesNotBlockDetach(t *testing.T) {
	for _, name := range []string{"detach_with_unset_user_event", "detach_with_released_user_event"} {
		t.Run(name, func(t *testing.T) {
			_, record := teardownCases.succeed(t, proxied(t), name)
			detach := record.Before(t, "detached")
			detach.RequireSequence(t, "clSetUserEventStatus event#1", "clFinish queue#1")
			detach.RequireOrderlyRelease(t)
			if slices.Contains(detach, "done event#1 0") {
				t.Error("the user event was completed, not failed, so the work that it held back ran")
			}
		})
	}
}

func TestDetachIsRefusedInACallback(t *testing.T) {
	for thread, script := range map[string]string{"program's thread": "COMPLETE=enqueue", "worker": "COMPLETE=1"} {
		t.Run(thread, func(t *testing.T) {
			_, record := teardownCases.succeed(t, proxied(t, script), "detach_from_callback")
			rig.ExpectEqual(t, "released", record.Before(t, "refused").Notes("released"), nil)
		})
	}
}

func TestContextThatMissesTheDeadlineIsAbandoned(t *testing.T) {
	// The healthy context must meet the same deadline, even on a busy machine.
	setup := proxied(t, "STALL=clFinish@queue#1=forever").With("OCL_PROXY_DEADLINE=750ms")
	result, record := teardownCases.succeed(t, setup, "detach_stuck_and_healthy_contexts")
	detach := record.Before(t, "detached")
	detach.RequireSequence(t, "released buffer#2", "released context#2")
	for _, object := range []string{"context#1", "queue#1", "buffer#1"} {
		if !slices.Contains(record.Unreleased(), object) {
			t.Errorf("%s of the stuck context was released\n%s", object, record)
		}
	}
	rig.ExpectOneLine(t, result, "the stuck one")
}

func TestOneFailedReleaseDoesNotStopTheRest(t *testing.T) {
	result, record := teardownCases.succeed(t, proxied(t, "FAIL=clReleaseKernel=-6"), "detach_with_failing_release")
	rig.ExpectEqual(t, "unreleased", record.Before(t, "detached").Unreleased(), []string{"kernel#1"})
	rig.ExpectOneLine(t, result, "kernel", "CL_OUT_OF_HOST_MEMORY")
}

func TestPlanIsRepeatableAndShowsLabels(t *testing.T) {
	first, record := teardownCases.succeedQuietly(t, proxied(t), "print_plan")
	second, _ := teardownCases.succeedQuietly(t, proxied(t), "print_plan")
	rig.ExpectEqual(t, "the second run's plan", second.Stdout, first.Stdout)
	for label, want := range map[string]bool{"uploads": true, "second context": true, "changed": false, "removed": false} {
		rig.ExpectEqual(t, "the plan mentions "+label, strings.Contains(first.Stdout, label), want)
	}
	rig.ExpectEqual(t, "released by planning", record.Before(t, "planned").Notes("released"), nil)
}

func TestLabelNeedsALiveObjectAndAShortText(t *testing.T) {
	teardownCases.succeed(t, proxied(t), "label_limits")
}
