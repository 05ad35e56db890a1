package stress_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// worker has callbacks fire on the driver's own thread.
const worker = "TEST_DRIVER_COMPLETE=0"

const (
	strict         = "OCL_PROXY_STRICT=1"
	reclaimAtOnce  = "OCL_PROXY_TEST_RECLAIM_AT_ONCE=1"
	findingsStatus = 23
)

// raceModes gives each mode's settings and its tenths of the time. Strict mode and reclaiming at once turn off the
// calls that do not enter Go, so those get the most.
var raceModes = []struct {
	name   string
	tenths time.Duration
	env    []string
}{
	{"worker", 3, []string{worker}},
	{"no worker", 3, nil},
	{"reclaiming at once", 2, []string{worker, reclaimAtOnce}},
	{"shortage", 1, []string{worker, "TEST_DRIVER_PROFILING_BUFFERS=500"}},
	{"strict", 1, []string{worker, strict, "OCL_PROXY_LOG=/dev/null"}},
}

func TestThreads(t *testing.T) { raceInEachMode(t, 10*time.Second) }

func raceInEachMode(t *testing.T, total time.Duration) {
	for _, mode := range raceModes {
		t.Run(mode.name, func(t *testing.T) {
			race(t, rig.PatientOnDriver(t).With(mode.env...), total*mode.tenths/10)
		})
	}
}

func race(t *testing.T, setup rig.Setup, length time.Duration, compilerFlags ...string) {
	seconds, seed := strconv.Itoa(int(length.Seconds())), strconv.Itoa(int(rand.Int32()))
	setup.Timeout = length + 3*time.Minute
	result := setup.Run(t, rig.Program(t, "stress_threads.c", compilerFlags...), setup.Runtimes[0].Library, seconds, seed)
	want := 0
	if slices.Contains(setup.Env, strict) {
		want = findingsStatus
	}
	if result.Status != want {
		t.Fatalf("seed %s: want status %d, got %s", seed, want, result)
	}
	rig.ExpectEqual(t, "logged besides refusals", complaints(result), nil)
	t.Log(result.Stdout)
}
