// Package reclaiming_test runs programs that leak events.
package reclaiming_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	atOnce  = "OCL_PROXY_TEST_RECLAIM_AT_ONCE=1"
	observe = "OCL_PROXY_OBSERVE=1"
	// enoughToAge is more events than the proxy leaves alone for being young.
	enoughToAge = 5000
	// enoughToWarn is more than it reclaims without a word.
	enoughToWarn = 120_000
)

// underWine chooses a count. There each entry into Go makes several round trips to Wine's server.
func underWine(few, otherwise int) int {
	if rig.Windows {
		return few
	}
	return otherwise
}

func leaks(count int) string { return fmt.Sprint("LEAKS=", count) }

func room(buffers int) string { return fmt.Sprint("PROFILING_BUFFERS=", buffers) }

// recorded runs a case that must succeed, with the driver's record on.
func recorded(t *testing.T, setup rig.Setup, source, name string) (rig.Result, rig.Record) {
	t.Helper()
	setup, record := setup.Recording(t)
	return setup.Succeed(t, rig.Program(t, source), name), record()
}

// middle gives the lines between a program's marks.
func middle(t *testing.T, record rig.Record) rig.Record {
	t.Helper()
	return record.After(t, "begin").Before(t, "end")
}

// released lists the objects of some kinds that went back to the driver.
func released(record rig.Record, kinds ...string) []string {
	return slices.DeleteFunc(record.Notes("released"), func(object string) bool {
		kind, _, _ := strings.Cut(object, "#")
		return !slices.Contains(kinds, kind)
	})
}
