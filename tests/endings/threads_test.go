package endings_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const threads = "ending_threads.c"

func TestShortLivedThreadsKeepMemoryFlat(t *testing.T) {
	t.Parallel()
	expectLittleGrowth(t, rig.PatientOnDriver(t), rig.Program(t, threads), "many_threads")
}

func TestThreadThatEndsAroundTeardown(t *testing.T) {
	const inRelease, ended = "STALL=clReleaseMemObject@1=resume", "thread ended"
	for name, test := range map[string]struct {
		script string
		order  []string
	}{
		"ends_before_teardown": {inRelease, []string{ended, "stalled clReleaseMemObject"}},
		"ends_during_teardown": {inRelease, []string{"stalled clReleaseMemObject", ended, "released buffer#1"}},
		"ends_during_detach":   {inRelease, []string{"stalled clReleaseMemObject", ended, "released buffer#1", "new context#2"}},
		"ends_after_teardown":  {"STALL=exit-handler=resume", []string{"released context#1", ended, "destructor"}},
	} {
		t.Run(name, func(t *testing.T) {
			result, record := rig.PatientOnDriver(t, test.script).Recorded(t, rig.Program(t, threads), name)
			rig.RequireQuietEnding(t, result)
			record.RequireSequence(t, test.order...)
			record.RequireOrderlyRelease(t)
		})
	}
}

func TestCallsFromKeyDestructors(t *testing.T) {
	result, record := rig.PatientOnDriver(t).Recorded(t, rig.Program(t, threads), "calls_from_key_destructors")
	rig.RequireQuietEnding(t, result)
	record.Before(t, "leaving").RequireOrderlyRelease(t)
}

func TestThreadsThatKeepCallingAreParkedAtExit(t *testing.T) {
	result, record := rig.PatientOnDriver(t).Recorded(t, rig.Program(t, threads), "keep_calling_through_exit")
	rig.RequireQuietEnding(t, result)
	record.Before(t, "exit-handler").RequireOrderlyRelease(t)
}
