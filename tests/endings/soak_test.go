//go:build soak

package endings_test

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// failures counts the runs of one case that did not end as the program asked.
type failures struct {
	crashed, hung, changed int
	last                   rig.Result
}

func (f failures) total() int { return f.crashed + f.hung + f.changed }

func (f failures) String() string {
	return fmt.Sprintf("%d (%d crashed, %d hung, %d changed status or output)", f.total(), f.crashed, f.hung, f.changed)
}

func countFailures(t *testing.T, setup rig.Setup, runs int, program, name string) (f failures) {
	t.Helper()
	for range runs {
		result, hung := setup.Try(t, program, name)
		switch {
		case hung:
			f.hung++
		case result.Signal != 0:
			f.crashed++
		case !result.EndedAsItself():
			f.changed++
		default:
			continue
		}
		f.last = result
	}
	return f
}

func TestRacingExitsManyTimes(t *testing.T) {
	runs, err := strconv.Atoi(cmp.Or(os.Getenv("OCLPROXY_TEST_SOAK_RUNS"), "300"))
	if err != nil || runs < 1 {
		t.Fatal("OCLPROXY_TEST_SOAK_RUNS must be a positive number")
	}
	program := rig.Program(t, races)
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		t.Parallel()
		bare = uncached(bare)
		bare.Timeout = 30 * time.Second
		for _, name := range rig.Cases(t, program) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				with := countFailures(t, bare.Proxied(), runs, program, name)
				without := countFailures(t, bare, runs, program, name)
				t.Logf("%s, %s: of %d runs, %v failed with the proxy and %v without", bare.Runtimes[0].Name, name, runs, with, without)
				if with.total() > 0 {
					t.Errorf("the last failure with the proxy: %s", with.last)
				}
			})
		}
	})
}
