package scripted_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const looseEnds program = "loose_ends.c"

func TestTeardownWaitsForReleasedQueues(t *testing.T) {
	for name, order := range map[string][]string{
		"detach_with_svm_in_use":   {"done command#1 0", "released svm#1"},
		"detach_with_read_pending": {"done command#2 0", "released buffer#1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, record := looseEnds.succeedQuietly(t, rig.PatientOnDriver(t, "COMPLETE=100"), name)
			record.RequireSequence(t, append(order, "released context#1", "exit-handler")...)
		})
	}
}

func TestSVMIsFreedAfterTheBufferOnIt(t *testing.T) {
	_, record := looseEnds.succeedQuietly(t, proxied(t), "free_svm_under_buffer")
	record.RequireSequence(t, "released buffer#1", "released svm#1", "clFinish queue#1")
	if !rig.Windows { // which has no teardown at exit
		record.After(t, "released svm#1").RequireSequence(t, "clFinish queue#1", "released queue#1")
	}
}

// A marker would keep the context alive in the driver, and so make its destructor callbacks late.
func TestAQueueThatWasWaitedForGetsNoMarker(t *testing.T) {
	_, record := looseEnds.succeedQuietly(t, proxied(t, slow), "release_after_waiting")
	rig.ExpectEqual(t, "commands", record.Notes("queued"), []string{"event#1 queue#1"})
	record.RequireSequence(t, "destroyed context#1", "returned")
}
