package bench_test

import (
	"slices"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// onIdleDriver is for seeing only what lies between the program and the driver.
func (b bench) onIdleDriver() rig.Setup {
	return rig.On(rig.Vendors(rig.Library(b, "bench_driver.c", "-O2"))...)
}

func calls(b bench) {
	modes := b.modes(b.onIdleDriver(), "bare", "installed", "peer", "run", "layer")
	b.compare("calls", 1, b.running(modes, "bench_calls.c", b.size(200_000, 100), b.size(1_000_000, 100))...)
	modes = b.modes(b.onIdleDriver(), "bare", "strict")
	b.compare("strict calls", 1, b.running(modes, "bench_calls.c", b.size(20_000, 100), 0)...)
}

func launches(b bench) {
	for _, runtime := range rig.Runtimes() {
		// The others take hundreds of times as long for a launch as the proxy does.
		if slices.Contains([]string{"pocl", "conda-pocl", "intel"}, runtime.Name) {
			modes := b.modes(rig.On(runtime), "bare", "installed")
			b.compare("launches", runtime.Name, b.running(modes, "bench_launches.c", b.size(2048, 2))...)
		}
	}
}

func footprint(b bench) {
	b.compare("idle", rig.PoCL.Name, b.running(b.modes(rig.On(rig.PoCL), "bare", "installed", "run"), "bench_footprint.c", b.size(0, 1))...)
	// The directory of handles is at its emptiest just above a power of two.
	for _, objects := range []int{b.size(1_000_000, 10), b.size(1<<20, 20)} {
		b.compare("objects", objects, b.running(b.modes(rig.OnDriver(b), "bare", "installed", "strict"), "bench_footprint.c", objects)...)
	}
}

func events(b bench) {
	launches := b.size(1_000_000, 10_000)
	b.compare("events", launches, b.running(b.modes(b.onIdleDriver(), "bare", "installed"), "bench_events.c", launches)...)
}

func features(b bench) {
	for _, scale := range []float64{1, 10} {
		modes := b.modes(rig.OnDriver(b), "bare", "installed", "layer", "strict")
		b.compare("features", scale, b.running(modes, "bench_features.c", scale/float64(b.size(1, 100)))...)
	}
}
