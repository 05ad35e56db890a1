//go:build wine

package windows_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

const cycles = 200

// unload runs a case of tests/programs/windows_unloads.c, on a driver that leaves commands for the teardown to finish.
func unload(t *testing.T, setup rig.Setup, name string) (rig.Result, rig.Record) {
	t.Helper()
	return setup.Scripted("COMPLETE=finish").Recorded(t, rig.Program(t, "windows_unloads.c"), name)
}

func withPlugin(t *testing.T, setup rig.Setup, work string, times int) rig.Setup {
	plugin := rig.Native(rig.Library(t, "windows_plugin.c", "-lOpenCL"))
	return setup.With("LIBRARY="+plugin, "WORK="+work, fmt.Sprint("CYCLES=", times))
}

func requireOrderlyCycles(t *testing.T, setup rig.Setup, name string, times int) rig.Record {
	t.Helper()
	result, record := unload(t, setup, name)
	if result != (rig.Result{}) {
		t.Fatal(result)
	}
	rig.ExpectEqual(t, "cycles", len(record.Notes("unloaded")), times)
	record.RequireSequence(t, fmt.Sprint("released context#", times))
	record.RequireOrderlyRelease(t)
	return record
}

func TestUnloadingALeakingPluginReleasesAllInOrder(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		requireOrderlyCycles(t, withPlugin(t, setup, "leaks", cycles), "plugin", cycles)
	})
}

func TestUnloadingTheProxyItselfReleasesAllInOrder(t *testing.T) {
	t.Parallel()
	requireOrderlyCycles(t, asICD(t).With("LIBRARY="+rig.Native(proxy(t)), fmt.Sprint("CYCLES=", cycles)), "direct", cycles)
}

// The next load puts the plugin at the same address, so a late callback could do its work without crashing.
func TestUnloadingFiresNoCallbacks(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		record := requireOrderlyCycles(t, withPlugin(t, setup, "leaves_callbacks", cycles), "plugin", cycles)
		rig.ExpectEqual(t, "callbacks", record.Notes("callback"), nil)
	})
}

func TestDllMainCanReleaseWhileUnloading(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		record := requireOrderlyCycles(t, withPlugin(t, setup, "releases_in_dllmain", cycles), "plugin", cycles)
		rig.ExpectEqual(t, "times that DllMain finished", len(record.Notes("tidied")), cycles)
		record.Before(t, "tidied").RequireOrderlyRelease(t)
	})
}

func TestTeardownHoldsUpNeitherFreeLibraryNorLoadLibrary(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		setup = withPlugin(t, setup, "leaks", 1).Scripted("STALL=clFinish@1=resume")
		record := requireOrderlyCycles(t, setup, "load_during_teardown", 1)
		record.RequireSequence(t, "unloaded", "loaded another", "resumed clFinish", "released context#1", "exit-handler")
	})
}

// Termination would kill the teardown's thread, with whatever locks it has in the driver.
func TestExitWaitsForATeardownThatHasBegun(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		setup = withPlugin(t, setup, "leaks", 1)
		end := func(t *testing.T, setup rig.Setup, name string) (rig.Result, rig.Record) {
			result, record := unload(t, setup, name)
			rig.RequireOwnEnding(t, result)
			rig.ExpectEqual(t, "calls at termination", record.Notes("late"), nil)
			return result, record
		}
		_, record := end(t, setup.Scripted("STALL=clFinish@1=500"), "exit_during_teardown")
		record.RequireOrderlyRelease(t)
		result, _ := end(t, setup.Scripted("STALL=clFinish=forever").With("OCL_PROXY_DEADLINE=1s"), "exit_during_teardown")
		rig.ExpectOneLine(t, result, "abandoned", "deadline")
		repeat(t, 5, func(t *testing.T) {
			result, _ := end(t, setup, "exit_after_unloading")
			rig.ExpectEqual(t, "the log", result.Log(), nil)
		})
	})
}

func TestASlowDriverDoesNotHangDllMain(t *testing.T) {
	t.Parallel()
	setup := withPlugin(t, asLayer(t), "churns_in_dllmain", 1).Scripted("STALL=clReleaseEvent=5000")
	result, record := unload(t, setup.With("OCL_PROXY_DEADLINE=100ms"), "use_plugin")
	rig.ExpectEqual(t, "the status", result.Status, 0)
	// A thread for each release would have stalled them all by now.
	rig.ExpectEqual(t, "releases under way", len(record.Notes("stalled"))-len(record.Notes("resumed")), 1)
}

func TestAContextThatWasLeftAloneIsReportedOnce(t *testing.T) {
	t.Parallel()
	result, _ := unload(t, withPlugin(t, throughRun(t), "leaves_a_transfer", 1).With("OCL_PROXY_STRICT=1"), "then_a_leaking_plugin")
	expectText(t, result.Stderr, "0 faults, 8 leaked objects")
}

func withSecond(t *testing.T, library string) rig.Setup {
	second := filepath.Join(t.TempDir(), filepath.Base(library))
	must.Do(os.WriteFile(second, must.Get(os.ReadFile(library)), 0o755))
	return throughRun(t).With("SECOND=" + rig.Native(second))
}

func TestASecondLoaderSharesTheProxy(t *testing.T) {
	t.Parallel()
	loader := rig.Path("build", "wine", "prefix", "drive_c", "windows", "system32", "opencl.dll")
	rig.ExpectOneLine(t, withSecond(t, loader).Succeed(t, rig.Program(t, "windows_unloads.c"), "second_loader"), "already released")
}

func TestFreeingASecondCopyOfTheProxyTearsNothingDown(t *testing.T) {
	t.Parallel()
	withSecond(t, proxy(t)).Succeed(t, rig.Program(t, "windows_unloads.c"), "second_proxy")
}

// Go cannot start under the loader lock.
func TestAFirstCallInsideDllMainGoesPastTheProxy(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]rig.Setup{"run": throughRun(t), "layer": asLayer(t), "icd": besideTheDriver(t, proxy(t))} {
		t.Run(name, func(t *testing.T) {
			result, record := unload(t, withPlugin(t, setup, "releases_in_dllmain", 1).With("CALLS_AT_ATTACH=1"), "plugin")
			rig.ExpectEqual(t, "the status", result.Status, 0)
			rig.ExpectOneLine(t, result, "unprotected", "DllMain")
			record.RequireSequence(t, "released context#1", "attached", "released context#2", "tidied", "unloaded")
		})
	}
}
