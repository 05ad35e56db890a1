//go:build !wine

// Windows has no fork, and no teardown at exit.

package reclaiming_test

import (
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
