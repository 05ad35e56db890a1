//go:build soak && !wine

package reclaiming_test

import "testing"

func TestTenMillionLeaksOutlastTheDriver(t *testing.T) {
	outlastTheDriver(t, 10_000_000, append(otherStyles, plainLaunches)...)
}

func TestReclaimingChangesNoAnswerWithManySeeds(t *testing.T) { compareAnswers(t, 100) }
