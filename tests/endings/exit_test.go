package endings_test

import (
	"regexp"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const lateWork = "ending_late.c"

func TestExitHandlersFindAWholeRuntime(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, setup rig.Setup) {
		for _, name := range []string{
			"handler_older_than_runtime", "handler_newer_than_runtime", "handler_joins_worker",
			"exit_on_thread_new_to_opencl", "exit_on_main_thread_new_to_opencl", "exit_on_thread_that_did_the_work",
		} {
			t.Run(name, func(t *testing.T) {
				rig.RequireQuietEnding(t, setup.SharingCxx().Run(t, withCout(t, lateWork), name), "finished", "cout")
			})
		}
		// Here the C++ library comes and goes with the runtime.
		t.Run("program without C++", func(t *testing.T) {
			rig.RequireQuietEnding(t, setup.Run(t, rig.Program(t, lateWork), "handler_older_than_runtime"), "finished")
		})
	})
}

func TestDestructorsFindAWholeRuntime(t *testing.T) {
	const older, newer, early = "owner_older_than_runtime", "owner_newer_than_runtime", "-DSTART_IN_CONSTRUCTOR"
	library := func(source string, extra ...string) string {
		return rig.Library(t, source, append(extra, "-lOpenCL")...)
	}
	linking := func(path string) []string { return []string{"-Wl,--no-as-needed", path} }
	owners := map[string]struct {
		name   string
		link   []string
		opened string
	}{
		"static object":                           {name: older, link: []string{"-rdynamic", "tests/programs/ending_owner.cpp"}},
		"linked library":                          {name: older, link: linking(library("ending_owner.c"))},
		"linked library, first to use OpenCL":     {name: older, link: linking(library("ending_owner.c", early))},
		"library's object, first to use OpenCL":   {name: older, link: linking(library("ending_owner.cpp", early))},
		"library opened before the runtime":       {name: older, opened: library("ending_owner.c")},
		"library opened after the runtime":        {name: newer, opened: library("ending_owner.c")},
		"library that uses OpenCL as it's opened": {name: older, opened: library("ending_owner.cpp", early)},
	}
	onEachRuntime(t, func(t *testing.T, setup rig.Setup) {
		for title, owner := range owners {
			t.Run(title, func(t *testing.T) {
				result := setup.SharingCxx().With("OWNER="+owner.opened).Run(t, withCout(t, lateWork, owner.link...), owner.name)
				rig.RequireQuietEnding(t, result, "finished", "cout")
			})
		}
	})
}

func TestHostThatLinksTheRuntimesLLVM(t *testing.T) {
	t.Parallel()
	llvm := regexp.MustCompile(`=> (\S*/libLLVM-\S+)`)
	for _, runtime := range []rig.Runtime{rig.PoCL, rig.Rusticl, rig.Oclgrind} {
		t.Run(runtime.Name, func(t *testing.T) {
			loaded := rig.Setup{}.With("LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD="+runtime.Library).Succeed(t, "true")
			found := llvm.FindStringSubmatch(loaded.Stdout)
			if found == nil {
				t.Fatalf("the runtime brings no LLVM\n%s", loaded)
			}
			host := withCout(t, lateWork, "-Wl,--no-as-needed", found[1])
			result := uncached(rig.On(runtime)).Proxied().With(rig.Patient).Run(t, host, "handler_older_than_runtime")
			rig.RequireQuietEnding(t, result, "finished", "cout")
		})
	}
}

const races = "ending_races.c"

func TestExitWhileTheRuntimeIsBusy(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, setup rig.Setup) {
		for _, name := range rig.Cases(t, rig.Program(t, races)) {
			t.Run(name, func(t *testing.T) {
				rig.RequireQuietEnding(t, setup.SharingCxx().Run(t, withCout(t, races), name), "cout")
			})
		}
	})
}

// The race is met in about one run in ten.
func TestExitWhileAnotherThreadLoadsAndUnloads(t *testing.T) {
	t.Parallel()
	setup, program, library := rig.PatientOnDriver(t), rig.Program(t, "ending_dlopen.c"), rig.Driver(t, "unused")
	for range 100 {
		rig.RequireQuietEnding(t, setup.Run(t, program, library))
	}
}

const stuckWork = "ending_stuck.c"

func TestExitWithWorkThatCannotFinish(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, setup rig.Setup) {
		for _, name := range rig.Cases(t, rig.Program(t, stuckWork)) {
			t.Run(name, func(t *testing.T) {
				result := setup.SharingCxx().With(impatient).Run(t, withCout(t, stuckWork), name)
				rig.RequireOwnEnding(t, result, "cout")
				for _, line := range result.Log() {
					// Some versions of PoCL cannot survive the failure of a user event, so their context is left alone.
					if !strings.Contains(line, "300ms") && !strings.Contains(line, "user event that was never set") {
						t.Errorf("%q is about neither the deadline nor the user event", line)
					}
				}
			})
		}
	})
}
