//go:build wine

package windows_test

import (
	"os"
	"path/filepath"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestTheHostKeepsItsWaysWithFaults(t *testing.T) {
	test := func(t *testing.T, setup rig.Setup) {
		for name, want := range map[string]rig.Result{
			"keeps_its_settings": {},
			"vectored_handler":   {},
			"frame_handler":      {},
			"unhandled_fault":    {Status: 7, Stdout: "filter c0000005\n"},
		} {
			rig.ExpectEqual(t, name, setup.Run(t, host(t), name), want)
		}
	}
	inEachMode(t, test)
	t.Run("bare", func(t *testing.T) { test(t, rig.OnDriver(t)) })
}

// Go refuses to start with this value, which lacks the "iB".
func TestGoSettingsAreTheProgramsAlone(t *testing.T) {
	t.Parallel()
	result := asLayer(t).With("GOMEMLIMIT=1G").Run(t, host(t), "print_memory_limit")
	rig.ExpectEqual(t, "the run", result, rig.Result{Stdout: "1G\n"})
}

func TestEachPlatformShowsOnceAndWrapped(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		result := setup.Scripted("PLATFORMS=2").Run(t, host(t), "print_platforms")
		rig.ExpectEqual(t, "the run", result, rig.Result{Stdout: "Test driver proxied\nTest driver 2 proxied\n"})
	})
}

func TestChosenVendorsHideTheLoaders(t *testing.T) {
	t.Parallel()
	setup := asLayer(t).With("OCL_PROXY_VENDORS="+rig.PathList(rig.Driver(t, "a"), rig.Driver(t, "b"))).Scripted("NAME_a=A", "NAME_b=B")
	rig.ExpectEqual(t, "the run", setup.Run(t, host(t), "print_platforms"), rig.Result{Stdout: "A proxied\nB proxied\n"})
}

func TestWithoutItsCoreTheProxyStepsAside(t *testing.T) {
	t.Parallel()
	contents, err := os.ReadFile(proxy(t))
	if err != nil {
		t.Fatal(err)
	}
	alone := filepath.Join(t.TempDir(), "oclproxy.dll")
	if err := os.WriteFile(alone, contents, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, setup := range map[string]rig.Setup{
		"layer": asLayer(t).With("OPENCL_LAYERS=" + rig.Native(alone)),
		"icd":   besideTheDriver(t, alone),
	} {
		t.Run(name, func(t *testing.T) {
			result := setup.Succeed(t, host(t), "print_platforms")
			rig.ExpectEqual(t, "platforms", result.Stdout, "Test driver bare\n")
			rig.ExpectOneLine(t, result, "oclproxy-core.dll")
		})
	}
}

func TestFaultsAreRefusedAndNameTheProgram(t *testing.T) {
	inEachMode(t, func(t *testing.T, setup rig.Setup) {
		result, record := setup.Recorded(t, rig.Program(t, "scripted_lifetime.c"), "stale_handles")
		rig.ExpectEqual(t, "the status", result.Status, 0)
		rig.ExpectEqual(t, "calls during the faults", record.After(t, "faults begin").Before(t, "faults end"), nil)
		rig.ExpectEqual(t, "lines logged", len(result.Log()), 9)
		for _, line := range result.Log() {
			expectText(t, line, `\scripted_lifetime.exe+0x`)
		}
	})
}
