//go:build wine

package windows_test

import (
	"os/exec"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// No test here is parallel, so none overlaps with another that would read its keys.
const (
	vendorsKey = `HKLM\SOFTWARE\Khronos\OpenCL\Vendors`
	layersKey  = `HKLM\SOFTWARE\Khronos\OpenCL\Layers`
)

func register(t *testing.T, key, library, number string) {
	t.Helper()
	rig.On().Succeed(t, "reg.exe", "add", key, "/v", rig.Native(library), "/t", "REG_DWORD", "/d", number, "/f")
}

// withRegisteredDrivers registers the vendors A and B, and a third that is disabled, until the test ends.
func withRegisteredDrivers(t *testing.T) rig.Setup {
	t.Cleanup(func() {
		// The rig's runs end with the test's context, which is over by now.
		if output, err := exec.Command("wine", "reg.exe", "delete", `HKLM\SOFTWARE\Khronos`, "/f").CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	})
	for _, vendor := range []struct{ name, number string }{{"a", "0"}, {"b", "0"}, {"off", "1"}} {
		register(t, vendorsKey, rig.Driver(t, vendor.name), vendor.number)
	}
	return rig.On().With(rig.Patient).Scripted("NAME_a=A", "NAME_b=B", "NAME_off=Disabled")
}

func expectPlatforms(t *testing.T, setup rig.Setup, want string) {
	t.Helper()
	rig.ExpectEqual(t, "the platforms", setup.Run(t, host(t), "print_platforms"), rig.Result{Stdout: want})
}

func layers(t *testing.T) string { return rig.On().Run(t, "reg.exe", "query", layersKey).Stdout }

func TestVendorsComeFromTheRegistry(t *testing.T) {
	bare := withRegisteredDrivers(t)
	expectPlatforms(t, bare, "A bare\nB bare\n")
	expectPlatforms(t, bare.Proxied(), "A proxied\nB proxied\n")
	// Nothing hides a vendor from the loader, so an ICD comes in addition.
	expectPlatforms(t, bare.With("OCL_ICD_FILENAMES="+rig.Native(proxy(t))), "A proxied\nB proxied\nA bare\nB bare\n")
}

func TestInstallProtectsEveryProgramUntilUninstall(t *testing.T) {
	bare := withRegisteredDrivers(t)
	register(t, layersKey, `C:\absent\other.dll`, "5")
	before := layers(t)
	expectText(t, before, "other.dll")

	bare.Succeed(t, command(t), "install", "--force", "--dry-run")
	rig.ExpectEqual(t, "the layers after a dry run", layers(t), before)
	for range 2 {
		bare.Succeed(t, command(t), "install", "--force")
		rig.ExpectEqual(t, "values that name the proxy", strings.Count(layers(t), rig.Native(proxy(t))), 1)
		expectPlatforms(t, bare, "A proxied\nB proxied\n")
	}
	expectPlatforms(t, bare.Proxied(), "A proxied\nB proxied\n")
	classic.requireClean(t, bare)

	for range 2 {
		bare.Succeed(t, command(t), "uninstall")
		rig.ExpectEqual(t, "the layers after uninstall", layers(t), before)
	}
	expectPlatforms(t, bare, "A bare\nB bare\n")
}

func TestDoctorFollowsTheRegistry(t *testing.T) {
	examine := func(setup rig.Setup, want ...string) {
		t.Helper()
		result := setup.Run(t, command(t), "doctor")
		rig.ExpectEqual(t, "the status", result.Status, 1)
		expectText(t, result.Stdout, want...)
	}
	examine(rig.On(), "has layers", "no driver is listed")

	// The test driver's kernels compute nothing, which a doctor that ran one must notice.
	bare := withRegisteredDrivers(t)
	examine(bare, "device#2 (B) cannot run a kernel: it computed [2 3 4]", "programs reach A, B directly", "set "+legacy)

	bare.Succeed(t, command(t), "install", "--force")
	register(t, vendorsKey, `C:\absent\vendor.dll`, "0")
	examine(bare.With(legacy), `C:\absent\vendor.dll does not load`, "the proxy is active for A, B", "passes releases on")
}
