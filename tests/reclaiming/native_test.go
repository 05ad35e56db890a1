//go:build !wine

// Windows has no fork, and no teardown at exit. Wine is too slow for a million events.

package reclaiming_test

import (
	"strconv"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestExitReleasesInOrder(t *testing.T) {
	result, record := recorded(t, eager(t), ruleCases, "exit_with_events")
	record.Before(t, "build-exit-handler").RequireOrderlyRelease(t)
	rig.ExpectEqual(t, "the log", result.Log(), nil)
}

func TestAForkedChildCanUseReclaimedEvents(t *testing.T) {
	bothWays(t, func(t *testing.T, setup rig.Setup) {
		result, record := recorded(t, setup, ruleCases, "fork_with_events")
		record.RequireSequence(t, "released event#1", "released event#2", "forking")
		rig.ExpectEqual(t, "the log", result.Log(), nil)
	})
}

func expectBytesPerEvent(t *testing.T, bare rig.Setup, count int, most float64) {
	result := bare.Proxied().With(leaks(count)).Succeed(t, rig.Program(t, leakCases), "memory")
	bytes, err := strconv.ParseFloat(strings.TrimSpace(result.Stdout), 64)
	if err != nil || bytes > most {
		t.Fatalf("want at most %v bytes for each event; got %s", most, result)
	}
	t.Logf("%v bytes for each event", bytes)
}

func TestALeakedEventCostsLittleMemory(t *testing.T) {
	t.Run("driver", func(t *testing.T) { expectBytesPerEvent(t, rig.OnDriver(t), 1_000_000, 32) })
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) { expectBytesPerEvent(t, bare, 200_000, 96) })
}
