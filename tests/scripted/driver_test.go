package scripted_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// The other tests mean something only if the driver would have objected without the proxy.
func TestBareDriverAbortsWhenMistreated(t *testing.T) {
	for _, test := range []struct {
		program      program
		name, reason string
		script       []string
	}{
		{driverCases, "release_twice", "clReleaseMemObject was given a dead handle", nil},
		{driverCases, "release_held_context", "released context#1 once too often", nil},
		{driverCases, "wrong_kind", "wrong kind, queue#1", nil},
		{driverCases, "foreign_handle", "clFinish was given a foreign handle", nil},
		{driverCases, "launch_with_released_argument", "argument 0 is dead", nil},
		{lifetimeCases, "release_buffer_under_read", "freed buffer#1 under a call", []string{"STALL=clEnqueueReadBuffer=resume"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			result, _ := test.program.run(t, rig.OnDriver(t, test.script...), test.name)
			rig.ExpectAbort(t, result, test.reason)
		})
	}
}

func TestBareDriverFollowsItsScript(t *testing.T) {
	for name, script := range map[string][]string{
		"second_flush_fails":       {"FAIL=clFinish=-5,clFlush@2=-6", "STALL=clFlush=1"},
		"two_profiling_buffers":    {"PROFILING_BUFFERS=2"},
		"completes_on_finish":      {"COMPLETE=finish"},
		"completes_on_worker":      {"COMPLETE=2"},
		"failure_propagates":       nil,
		"user_event_blocks_finish": nil,
		"endless_kernel":           nil,
	} {
		t.Run(name, func(t *testing.T) { driverCases.succeedQuietly(t, rig.OnDriver(t, script...), name) })
	}
}

func TestBareDriverRecordsHowItUnloads(t *testing.T) {
	_, record := driverCases.succeedQuietly(t, rig.OnDriver(t), "build_and_leave")
	rig.ExpectEqual(t, "the record's end", record.After(t, "clBuildProgram program#1 device#1"),
		rig.Record{"build-exit-handler", "exit-handler", "destructor"})
	rig.ExpectEqual(t, "unreleased", record.Unreleased(), []string{"context#1", "queue#1", "program#1"})
}

func TestBareDriversRecordSurvivesAnAbruptExit(t *testing.T) {
	_, record := driverCases.succeedQuietly(t, rig.OnDriver(t), "leave_abruptly")
	rig.ExpectEqual(t, "the record's end", record.After(t, "clCreateBuffer context#1"),
		rig.Record{"new buffer#1", "holds buffer#1 context#1"})
}
