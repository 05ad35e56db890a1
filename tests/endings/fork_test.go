package endings_test

import (
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const forks = "ending_forks.c"

// expectForkRefusals expects a line that names the cause for each of these calls.
func expectForkRefusals(t *testing.T, result rig.Result, calls ...string) {
	t.Helper()
	var refused []string
	for _, line := range result.Log() {
		call, cause, _ := strings.Cut(line, ": ")
		if refused = append(refused, call); !strings.Contains(cause, "before the process forked") {
			t.Errorf("%q does not blame the fork", line)
		}
	}
	rig.ExpectEqual(t, "calls refused", refused, calls)
}

func TestChildCanQueryAndReleaseButNotWorkOnWhatItInherited(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, setup rig.Setup) {
		result := setup.Run(t, rig.Program(t, forks), "child_uses_inherited")
		rig.RequireOwnEnding(t, result)
		expectForkRefusals(t, result, "clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clFinish")
	})
}

func TestChildCanDoEverythingIfItsParentOnlyListedPlatforms(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, setup rig.Setup) {
		rig.RequireQuietEnding(t, setup.Run(t, rig.Program(t, forks), "child_of_parent_that_only_listed_platforms"), "finished")
	})
}

func TestChildReleasesOnlyWhatItMade(t *testing.T) {
	for name, want := range map[string][]string{
		"child_only_exits":           nil,
		"child_releases":             nil,
		"child_queries_and_releases": nil,
		"child_leaks":                {"buffer#2", "context#2", "event#1", "queue#2"}, // the event is the drain's marker
	} {
		t.Run(name, func(t *testing.T) {
			result, record := rig.PatientOnDriver(t).Recorded(t, rig.Program(t, forks), name)
			rig.RequireQuietEnding(t, result)
			child := record.After(t, "forking").Before(t, "child ended")
			rig.ExpectEqual(t, "released by the child", slices.Sorted(slices.Values(child.Notes("released"))), want)
			record.After(t, "child ended").RequireSequence(t, "released kernel#1", "released context#1", "exit-handler")
		})
	}
}

func TestEachGenerationReleasesItsOwnContext(t *testing.T) {
	result, record := rig.PatientOnDriver(t).Recorded(t, rig.Program(t, forks), "nested")
	rig.RequireQuietEnding(t, result)
	rig.ExpectEqual(t, "contexts released", record.Notes("clReleaseContext"),
		[]string{"context#5", "context#4", "context#3", "context#2", "context#1"})
}

func TestForkWhileAnotherThreadMakesCalls(t *testing.T) {
	result := rig.PatientOnDriver(t).Run(t, rig.Program(t, forks), "forks_beside_busy_thread")
	rig.RequireOwnEnding(t, result)
	expectForkRefusals(t, result, slices.Repeat([]string{"clFinish"}, 20)...)
}

func runPool(t *testing.T, setup rig.Setup, objects string) rig.Result {
	t.Helper()
	// pyopencl is installed for Debian's Python alone.
	return setup.Succeed(t, "/usr/bin/python3", rig.Path("tests/programs/ending_pool.py"), objects)
}

func TestPythonWorkersMakeTheirOwnContexts(t *testing.T) {
	t.Parallel()
	rig.WithAndWithoutProxy(t, rig.On(rig.PoCL).With(rig.Patient), func(t *testing.T, setup rig.Setup) {
		result := runPool(t, setup, "own")
		rig.ExpectEqual(t, "output", result.Stdout, "[4, 9, 16] 25\n")
		rig.ExpectEqual(t, "the log", result.Log(), nil)
	})
}

func TestPythonWorkerGetsAnErrorFromAnInheritedQueue(t *testing.T) {
	t.Parallel()
	result := runPool(t, rig.On(rig.PoCL).Proxied().With(rig.Patient), "inherited")
	rig.ExpectEqual(t, "output", result.Stdout, "INVALID_OPERATION 25\n")
	expectForkRefusals(t, result, "clFinish")
}
