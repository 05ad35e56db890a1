package endings_test

import (
	"slices"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const scriptedExits = "ending_scripted.c"

// onCxxDriver is rig.PatientOnDriver with a driver whose own destructors would be the ones to flush std::cout.
func onCxxDriver(t *testing.T, script ...string) rig.Setup {
	t.Helper()
	driver := rig.Driver(t, "driver", "tests/programs/ending_cxx_runtime.cpp", "-lstdc++")
	return rig.On(rig.Vendors(driver)...).Scripted(script...).Proxied().With(rig.Patient)
}

// expectLeftAlone is for a driver that may still be at work, so that neither its objects nor it can be destroyed.
func expectLeftAlone(t *testing.T, record rig.Record) {
	t.Helper()
	rig.ExpectEqual(t, "released", record.Notes("released"), nil)
	if slices.ContainsFunc(record, func(line string) bool { return slices.Contains(driverExit, line) }) {
		t.Errorf("the driver was let go\n%s", record)
	}
}

func TestProgramEndsFirstAndTheDriverLast(t *testing.T) {
	result, record := onCxxDriver(t).Recorded(t, withCout(t, scriptedExits), "handler_uses_driver")
	rig.RequireQuietEnding(t, result, "cout")
	record.RequireSequence(t, "leaving", "called back", "handler ended", "released kernel#1", "released context#1")
	record.Before(t, driverExit[0]).RequireOrderlyRelease(t)
	rig.ExpectEqual(t, "the record's end", record.After(t, driverExit[0]), driverExit[1:])
}

func TestExitWaitsForACallInFlight(t *testing.T) {
	setup := onCxxDriver(t, "STALL=clFinish@1=300")
	result, record := setup.Recorded(t, withCout(t, scriptedExits), "thread_in_stalled_call")
	rig.RequireQuietEnding(t, result, "cout")
	expectLeftAlone(t, record.Before(t, "resumed clFinish"))
	record.Before(t, driverExit[0]).RequireOrderlyRelease(t)
}

func TestExitFailsAnUnsetUserEvent(t *testing.T) {
	result, record := onCxxDriver(t).Recorded(t, withCout(t, stuckWork), "unset_user_event")
	rig.RequireQuietEnding(t, result, "cout")
	record.RequireSequence(t, "clSetUserEventStatus event#1", "clFinish queue#1", "exit-handler")
	record.RequireOrderlyRelease(t)
}

func TestExitAbandonsWhatMissesTheDeadline(t *testing.T) {
	for name, test := range map[string]struct{ source, script string }{
		"thread_in_stalled_call": {scriptedExits, "STALL=clFinish@1=forever"},
		"endless_kernel":         {stuckWork, "COMPLETE=1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, record := onCxxDriver(t, test.script).With(impatient).Recorded(t, withCout(t, test.source), name)
			rig.RequireOwnEnding(t, result, "cout")
			rig.ExpectOneLine(t, result, "context", "deadline")
			expectLeftAlone(t, record)
		})
	}
}

func TestDriverThatHangsAsItEnds(t *testing.T) {
	for _, name := range []string{"leak", "thread_reading_a_stream"} {
		for _, stage := range driverExit {
			t.Run(name+"/"+stage, func(t *testing.T) {
				t.Parallel()
				// Teardown must meet the same deadline, even on a busy machine.
				setup := onCxxDriver(t, "STALL="+stage+"=forever").With("OCL_PROXY_DEADLINE=1s")
				result, record := setup.Recorded(t, withCout(t, scriptedExits), name)
				rig.RequireOwnEnding(t, result, "cout")
				rig.ExpectOneLine(t, result, "stuck in its own exit handlers")
				record.Before(t, "stalled "+stage).RequireOrderlyRelease(t)
			})
		}
	}
}

func TestUnrecognizedExitListMeansNoTeardown(t *testing.T) {
	result, record := onCxxDriver(t).Recorded(t, withCout(t, scriptedExits), "exit_list_hidden")
	rig.RequireOwnEnding(t, result, "cout")
	rig.ExpectEqual(t, "releases", releases(record), nil)
	record.RequireSequence(t, "leaving", "clEnqueueReadBuffer queue#1 buffer#1", "exit-handler", "handler ended", "destructor")
}

func TestObserveLeavesExitAlone(t *testing.T) {
	setup := onCxxDriver(t).With("OCL_PROXY_OBSERVE=1")
	result, record := setup.Recorded(t, withCout(t, scriptedExits), "release_twice_and_leak")
	rig.RequireOwnEnding(t, result, "cout")
	rig.ExpectOneLine(t, result, "clReleaseMemObject", "already released")
	rig.ExpectEqual(t, "releases at exit", releases(record.After(t, "leaving")), rig.Record{"clReleaseMemObject buffer#1"})
	rig.ExpectEqual(t, "the record's end", record.After(t, driverExit[0]), rig.Record{"exit-handler", "handler ended", "destructor"})
}

func TestDisableGivesTheVendorsOwnPlatforms(t *testing.T) {
	for _, loader := range rig.Loaders() {
		t.Run(loader.Name, func(t *testing.T) {
			bare := rig.OnDriver(t, "PLATFORMS=2")
			bare.Loader = loader
			result, record := bare.Proxied().With("OCL_PROXY_DISABLE=1").Recorded(t, rig.Program(t, scriptedExits), "use_bare_platforms")
			rig.ExpectEqual(t, "result", result, rig.Result{Stdout: "Test driver\nTest driver 2\n"})
			rig.ExpectEqual(t, "unreleased", record.Unreleased(), []string{"context#1", "queue#1", "context#2", "queue#2"})
		})
	}
}

// Debian's loader predates ICD 2.0, so the program takes a newer loader's steps itself.
func TestDisableHandsOverAnICD2Vendor(t *testing.T) {
	setup := rig.PatientOnDriver(t, "TABLE=icd2", "PLATFORMS=2").With("OCL_PROXY_DISABLE=1")
	result, record := setup.Recorded(t, rig.Program(t, "ending_icd2_loader.c"), "list_platforms")
	rig.ExpectEqual(t, "result", result, rig.Result{Stdout: "Test driver\nTest driver 2\n"})
	rig.ExpectEqual(t, "platforms given dispatch data", record.Notes("clIcdSetPlatformDispatchDataKHR"),
		[]string{"platform#1", "platform#2"})
}
