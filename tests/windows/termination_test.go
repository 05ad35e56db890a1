//go:build wine

package windows_test

import (
	"strconv"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// An ending is a way for tests/programs/windows_terminates.c to end.
type ending struct{ owner, order, threads string }

// classic releases from DllMain after the driver, the proxy and OpenCL.dll have all detached.
var classic = ending{"windows_owner.c", "after_loader", "idle"}

var idleEndings = []ending{
	classic,
	{"windows_owner.c", "after_driver", "idle"},
	{"windows_owner.c", "before_driver", "idle"},
	{"windows_owner.cpp", "after_driver", "idle"},
	{"windows_owner.cpp", "before_driver", "idle"},
}

func (e ending) String() string { return e.owner + "," + e.order + "," + e.threads }

func (e ending) run(t *testing.T, setup rig.Setup, status int) (rig.Result, rig.Record) {
	t.Helper()
	// Run must set this by itself.
	if e.order == "after_loader" && !setup.Proxy {
		setup = setup.With(legacy)
	}
	return setup.Recorded(t, rig.Program(t, "windows_terminates.c"), e.order, e.threads, strconv.Itoa(status),
		rig.Native(rig.Library(t, e.owner, "-lOpenCL")), rig.Native(rig.Library(t, "windows_first.c")))
}

func (e ending) requireClean(t *testing.T, setup rig.Setup) {
	t.Helper()
	result, record := e.run(t, setup, 7)
	rig.RequireQuietEnding(t, result)
	rig.ExpectEqual(t, "calls at termination", record.Notes("late"), nil)
	if e.order == "before_driver" {
		record.RequireSequence(t, "giving back", "gave back", "destructor")
	} else {
		record.RequireSequence(t, "destructor", "giving back", "gave back")
	}
}

func repeat(t *testing.T, times int, test func(*testing.T)) {
	for range times {
		if test(t); t.Failed() {
			return
		}
	}
}

func TestReleasingAtTerminationCrashesWithoutTheProxy(t *testing.T) {
	t.Parallel()
	for _, e := range idleEndings {
		t.Run(e.String(), func(t *testing.T) {
			result, record := e.run(t, rig.OnDriver(t), 7)
			rig.ExpectAbort(t, result, "clReleaseEvent was called while the process was terminating")
			record.RequireSequence(t, "giving back", "late clReleaseEvent")
		})
	}
}

func TestTheClassicBugEndsCleanly200Times(t *testing.T) {
	t.Parallel()
	for range 2 {
		t.Run("a hundred", func(t *testing.T) {
			t.Parallel()
			setup := throughRun(t)
			repeat(t, 100, func(t *testing.T) { classic.requireClean(t, setup) })
		})
	}
}

func TestReleasesSucceedInEveryOrderOfDetaching(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		for _, e := range idleEndings {
			t.Run(e.String(), func(t *testing.T) { e.requireClean(t, setup) })
		}
	})
}

func TestTerminationKillsThreadsThatAreInTheProxy(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		for _, e := range idleEndings {
			e.threads = "busy"
			t.Run(e.String(), func(t *testing.T) { repeat(t, 3, func(t *testing.T) { e.requireClean(t, setup) }) })
		}
	})
}

// These come before termination, so the driver still answers.
func TestTheProgramsOwnExitHandlersReachTheDriver(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		for _, name := range rig.Cases(t, rig.Program(t, "windows_handlers.cpp")) {
			result, record := setup.With("OCL_PROXY_STRICT=1").Recorded(t, rig.Program(t, "windows_handlers.cpp"), name)
			rig.ExpectEqual(t, name, result, rig.Result{Stdout: "42\n"})
			record.Before(t, "exit-handler").RequireOrderlyRelease(t)
		}
	})
}
