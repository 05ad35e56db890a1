//go:build !wine

// Windows has no teardown at exit.

package scripted_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestBareDriverAbortsWhenCalledAfterItUnloads(t *testing.T) {
	result, _ := driverCases.run(t, rig.OnDriver(t), "use_after_unload")
	rig.ExpectAbort(t, result, "clFinish was called after the driver unloaded")
}

func TestBareDriverCanHangAtExit(t *testing.T) {
	result, _ := driverCases.run(t, rig.OnDriver(t, "STALL=exit-handler=forever"), "hang_at_exit")
	rig.ExpectEqual(t, "the status from the thread that saw it hang", result.Status, 9)
}

func TestExitReleasesEveryKindBeforeTheDriverUnloads(t *testing.T) {
	result, record := teardownCases.run(t, proxied(t, slow), "exit_with_every_kind")
	rig.ExpectEqual(t, "result", result, rig.Result{Status: 7})
	requireFullTeardown(t, record.Before(t, "build-exit-handler"))
	rig.ExpectEqual(t, "the record's end", record.After(t, "build-exit-handler"), rig.Record{"exit-handler", "destructor"})
}

func TestExitAbandonsContextsWhoseSurroundingsMayBeGone(t *testing.T) {
	for _, name := range []string{"exit_sharing_with_gl", "exit_with_unfinished_read"} {
		t.Run(name, func(t *testing.T) {
			_, record := teardownCases.succeed(t, proxied(t, slow), name)
			rig.ExpectEqual(t, "unreleased", record.Unreleased(), []string{"context#1", "queue#1", "buffer#1"})
			rig.ExpectEqual(t, "queues drained", record.Notes("clFinish"), []string{"queue#2"})
		})
	}
}

func TestExitFiresNoCallbacks(t *testing.T) {
	_, record := teardownCases.succeedQuietly(t, proxied(t, slow), "exit_with_callbacks")
	record.RequireOrderlyRelease(t)
	rig.ExpectEqual(t, "callbacks", record.Notes("callback"), nil)
}

func TestTeardownUsesWhatTheVendorHas(t *testing.T) {
	for table, marker := range map[string]string{"1.1": "clEnqueueMarker", "icd2": "clEnqueueMarkerWithWaitList"} {
		t.Run(table, func(t *testing.T) {
			setup := withVendors(rig.Driver(t, "a")).Scripted("TABLE="+table, slow)
			_, record := teardownCases.succeedQuietly(t, setup, "leak_and_return")
			record.RequireSequence(t, marker+" queue#1", "clFinish queue#1", "released context#1", "exit-handler")
			record.RequireOrderlyRelease(t)
		})
	}
}

func TestExitWaitsForReleasedQueues(t *testing.T) {
	_, record := looseEnds.succeedQuietly(t, rig.PatientOnDriver(t, "COMPLETE=100"), "exit_with_svm_in_use")
	record.RequireSequence(t, "done command#1 0", "released svm#1", "released context#1", "exit-handler")
}
