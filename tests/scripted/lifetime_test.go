package scripted_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestStaleHandlesNeverReachTheDriver(t *testing.T) {
	result, record := lifetimeCases.succeed(t, proxied(t), "stale_handles")
	// Their heirs have these objects' addresses.
	record.RequireSequence(t, "destroyed buffer#1", "new buffer#2", "destroyed event#1", "new event#2")
	rig.ExpectEqual(t, "calls during the faults", record.After(t, "faults begin").Before(t, "faults end"), nil)
	rig.ExpectEqual(t, "lines logged, one for each fault", len(result.Log()), 9)
}

func TestReleaseWaitsForTheCallInFlight(t *testing.T) {
	for _, test := range []struct{ name, stalled, object string }{
		{"release_buffer_under_read", "clEnqueueReadBuffer", "buffer#1"},
		{"release_argument_under_launch", "clEnqueueNDRangeKernel", "buffer#1"},
		{"release_kernel_under_launch", "clEnqueueNDRangeKernel", "kernel#1"},
		{"release_event_under_wait_list", "clEnqueueBarrierWithWaitList", "event#1"},
		{"release_queue_under_flush", "clFlush", "queue#1"},
	} {
		t.Run(strings.TrimPrefix(test.name, "release_"), func(t *testing.T) {
			_, record := lifetimeCases.succeedQuietly(t, proxied(t, "STALL="+test.stalled+"@1=resume"), test.name)
			record.RequireSequence(t, "resumed "+test.stalled, "released "+test.object, "joined")
		})
	}
}

func TestEveryQueueReleaseFlushes(t *testing.T) {
	rig.WithAndWithoutProxy(t, rig.OnDriver(t, "COMPLETE=flush"), func(t *testing.T, setup rig.Setup) {
		lifetimeCases.succeedQuietly(t, setup, "every_queue_release_flushes")
	})
}
