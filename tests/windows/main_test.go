//go:build wine

// Package windows_test tests, under Wine, what only Windows has.
package windows_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	findingsStatus = 23
	// legacy keeps the OpenCL loader from refusing calls, or unloading anything, when it detaches.
	legacy = "OCL_ICD_FORCE_LEGACY_TERMINATION=1"
)

// A mode is a way to put the proxy in front of the test driver.
type mode func(t *testing.T) rig.Setup

var modes = map[string]mode{"run": throughRun, "layer": asLayer, "icd": asICD}

func throughRun(t *testing.T) rig.Setup { return rig.PatientOnDriver(t) }

func asLayer(t *testing.T) rig.Setup {
	return rig.OnDriver(t).With(rig.Patient, "OPENCL_LAYERS="+rig.Native(proxy(t)))
}

func asICD(t *testing.T) rig.Setup {
	return rig.On(rig.Vendors(proxy(t))...).With(rig.Patient, "OCL_PROXY_VENDORS="+rig.Native(rig.Driver(t, "driver")))
}

// besideTheDriver is asICD as on a real system, where the loader finds the vendor too.
func besideTheDriver(t *testing.T, proxy string) rig.Setup {
	driver := rig.Driver(t, "driver")
	return rig.On(rig.Vendors(proxy, driver)...).With("OCL_PROXY_VENDORS=" + rig.Native(driver))
}

func inEachMode(t *testing.T, test func(*testing.T, rig.Setup)) {
	t.Parallel()
	for name, mode := range modes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, mode(t))
		})
	}
}

func proxy(t *testing.T) string { return rig.Product(t, rig.ProxyFile) }

func command(t *testing.T) string { return rig.Product(t, rig.CommandFile) }

func host(t *testing.T) string { return rig.Program(t, "windows_host.c") }

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
