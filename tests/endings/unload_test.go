package endings_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const pluginHost = "ending_unloads.c"

func withPlugin(t *testing.T, setup rig.Setup) rig.Setup {
	t.Helper()
	return setup.With("PLUGIN=" + rig.Library(t, "ending_plugin.cpp", "-Wl,--as-needed", "-lOpenCL"))
}

// unloadOnEachLoader runs a case whose plugin leaves its commands unfinished, and checks its record.
func unloadOnEachLoader(t *testing.T, name string, check func(*testing.T, rig.Record)) {
	for _, loader := range rig.Loaders() {
		setup := withPlugin(t, rig.PatientOnDriver(t, "COMPLETE=finish"))
		setup.Loader = loader
		layered := setup.With("OPENCL_LAYERS=" + rig.Product(t, "lib/liboclproxy.so"))
		layered.Proxy = false
		for mode, setup := range map[string]rig.Setup{"icd": setup, "layer": layered} {
			t.Run(loader.Name+"/"+mode, func(t *testing.T) {
				result, record := setup.Recorded(t, rig.Program(t, pluginHost), name)
				rig.RequireQuietEnding(t, result)
				record.Before(t, driverExit[0]).RequireOrderlyRelease(t)
				check(t, record)
			})
		}
	}
}

func TestUnloadReleasesLeftoversInOrder(t *testing.T) {
	unloadOnEachLoader(t, "leaks", func(t *testing.T, record rig.Record) {
		record.Before(t, "leaving").RequireOrderlyRelease(t)
	})
}

func TestNoCallbackGoesIntoUnloadedCode(t *testing.T) {
	for _, name := range []string{"leaves_callbacks", "exits_at_once"} {
		t.Run(name, func(t *testing.T) {
			unloadOnEachLoader(t, name, func(t *testing.T, record rig.Record) {
				rig.ExpectEqual(t, "callbacks", record.Notes("callback"), nil)
			})
		})
	}
}

func TestPluginsDestructorComesBeforeTeardown(t *testing.T) {
	unloadOnEachLoader(t, "releases_in_destructor", func(t *testing.T, record rig.Record) {
		record.RequireSequence(t, "released buffer#2", "destructor ended", "released buffer#1", "leaving")
	})
}

func TestPluginCanBeLoadedAgainAtOnce(t *testing.T) {
	unloadOnEachLoader(t, "reloads_at_once", func(t *testing.T, record rig.Record) {
		rig.ExpectEqual(t, "unreleased", record.Before(t, "unloading again").Unreleased(),
			[]string{"context#2", "queue#2", "buffer#2"})
	})
}

func TestNothingIsReleasedWhileALoaderStays(t *testing.T) {
	unloadOnEachLoader(t, "loader_stays", func(t *testing.T, record rig.Record) {
		rig.ExpectEqual(t, "releases", releases(record.Before(t, "leaving")), nil)
	})
}

func TestUnloadWhileTheRuntimeCompiles(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, setup rig.Setup) {
		rig.RequireQuietEnding(t, withPlugin(t, setup.SharingCxx()).Run(t, rig.Program(t, pluginHost), "unloads_while_compiling"))
	})
}

func TestThousandUnloadsKeepMemoryFlat(t *testing.T) {
	t.Parallel()
	setup, _ := withPlugin(t, rig.PatientOnDriver(t)).Recording(t)
	expectLittleGrowth(t, setup, rig.Program(t, pluginHost), "many_cycles")
}
