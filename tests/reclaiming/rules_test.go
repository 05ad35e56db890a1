package reclaiming_test

import (
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const ruleCases = "reclaim_rules.c"

// eager reclaims so early that the record stays short.
func eager(t *testing.T) rig.Setup { return rig.PatientOnDriver(t).With(atOnce, leaks(3)) }

func aging(t *testing.T) rig.Setup { return rig.PatientOnDriver(t).With(leaks(enoughToAge)) }

func bothWays(t *testing.T, test func(*testing.T, rig.Setup)) {
	t.Run("at once", func(t *testing.T) { test(t, eager(t)) })
	t.Run("by age", func(t *testing.T) { test(t, aging(t)) })
}

func TestOnlySuccessfulCommandsAreReclaimed(t *testing.T) {
	bothWays(t, func(t *testing.T, setup rig.Setup) {
		_, record := recorded(t, setup, ruleCases, "only_successes")
		watched := func(until string) []string {
			return slices.DeleteFunc(released(record.Before(t, until), "event"), func(event string) bool {
				return len(event) > len("event#6") || event > "event#6"
			})
		}
		rig.ExpectEqual(t, "reclaimed at first", watched("finishing"), []string{"event#6"})
		rig.ExpectEqual(t, "reclaimed in the end", watched("end"), []string{"event#6", "event#5"})
	})
}

func TestPromptReleasesCauseNoExtraCall(t *testing.T) {
	setup := rig.OnDriver(t).With(leaks(3 * enoughToAge))
	_, bare := recorded(t, setup, ruleCases, "prompt_releases")
	_, proxied := recorded(t, setup.Proxied(), ruleCases, "prompt_releases")
	expectSameLines(t, middle(t, bare), middle(t, proxied))
}

// With an empty list, these would wait for all earlier commands, or fail.
func TestAListOfReclaimedEventsIsNotEmptied(t *testing.T) {
	bothWays(t, func(t *testing.T, setup rig.Setup) {
		_, record := recorded(t, setup, ruleCases, "wait_lists")
		record.RequireSequence(t, "released event#1", "released event#2", "begin")
		calls := middle(t, record)
		for _, call := range []string{"clEnqueueMarkerWithWaitList", "clEnqueueBarrierWithWaitList", "clEnqueueWaitForEvents"} {
			if uses := calls.Notes(call); len(uses) != 1 || !strings.Contains(uses[0], "event#") {
				t.Errorf("%s was given %q", call, uses)
			}
		}
		rig.ExpectEqual(t, "stand-ins left in the driver", calls.Unreleased(), nil)
	})
}

func TestAReclaimedEventKeepsItsLabelAndCount(t *testing.T) {
	bothWays(t, func(t *testing.T, setup rig.Setup) {
		result := setup.Succeed(t, rig.Program(t, ruleCases), "label_and_count")
		if log := result.Log(); len(log) != 2 || !strings.Contains(log[0], `"upload"`) || !strings.HasPrefix(log[1], "clReleaseEvent") {
			t.Errorf("want a line with the label, and one for the extra release; got %s", result)
		}
	})
}

func TestReleasingTheLastReclaimedEventFreesItsParents(t *testing.T) {
	bothWays(t, func(t *testing.T, setup rig.Setup) {
		result, record := recorded(t, setup, ruleCases, "release_every_event_late")
		record.RequireSequence(t, "released event#1", "released queue#1", "destroyed context#1", "end")
		rig.ExpectEqual(t, "the log", result.Log(), nil)
	})
}

func TestDetachReleasesInOrderAndLeavesStaleHandles(t *testing.T) {
	result, record := recorded(t, eager(t), ruleCases, "detach_with_events")
	record.Before(t, "detached").RequireOrderlyRelease(t)
	if !rig.Windows { // which has no teardown at exit
		record.Before(t, "build-exit-handler").RequireOrderlyRelease(t)
	}
	rig.ExpectEqual(t, "lines logged, one for each stale call site", len(result.Log()), 2)

	_, record = recorded(t, aging(t), ruleCases, "detach_with_events")
	record.RequireSequence(t, "destroyed context#1", "destroyed context#2", "detached")
	if !rig.Windows {
		record.After(t, "detached").RequireSequence(t, "destroyed context#3", "exit-handler")
	}
}
