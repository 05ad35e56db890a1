// This file joins package runtime when the core is built, and the Makefile has Go's monitor thread ask it how long to sleep.

//go:build linux

package runtime

// A host's thread keeps its processor when it returns to C. The monitor takes it back, and then polls every 20 µs for a
// while, which cost a tight loop of launches 4%. Nothing is waiting for the monitor as long as a processor is idle.
func monitorPause(microseconds uint32) uint32 {
	if sched.npidle.Load() > 0 {
		return 10_000
	}
	return microseconds
}
