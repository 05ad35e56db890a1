//go:build !wine

package strict_test

import (
	"strconv"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMemoryIsBoundedOverAMillionPairs(t *testing.T) { expectBoundedMemory(t, 1_000_000) }

func expectBoundedMemory(t *testing.T, pairs int) {
	t.Parallel()
	// This allows for the pages of handles in use and for the collector's slack, but not for 16 bytes a pair.
	const limitKiB = 12 << 10
	result := onDriver(t).Succeed(t, rig.Program(t, "strict_many.c"), "churn", strconv.Itoa(pairs))
	if growth, err := strconv.Atoi(strings.TrimSpace(result.Stdout)); err != nil || growth > limitKiB || result.Stderr != "" {
		t.Errorf("want silence, and growth of at most %d KiB\n%s", limitKiB, result)
	}
}
