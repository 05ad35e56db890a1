package admin_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func expectDoctor(t *testing.T, setup rig.Setup, status int, flag string, patterns ...string) {
	t.Helper()
	result := setup.Run(t, command(t), "doctor", flag)
	rig.ExpectEqual(t, "the status", result.Status, status)
	rig.ExpectEqual(t, "fixes", strings.Count(result.Stdout, " fix: "), strings.Count(result.Stdout, " PROBLEM "))
	expectMatch(t, result.Stdout, patterns...)
}

const patient = "--timeout=1m"

func TestDoctorFollowsAnInstall(t *testing.T) {
	onEachLoader(t, func(t *testing.T, loader rig.Loader) {
		m := newMachine(t, rig.PoCL)
		m.Loader = loader
		kind := `libOpenCL.so.1 is ocl-icd`
		if loader.Name == "khronos" {
			kind = `libOpenCL.so.1 is Khronos's`
		}
		expectDoctor(t, m.Setup, 0, patient, kind, `ok .*pocl.icd`, `ok .* ran a kernel`, `not active.*\n.*oclproxy install`, `OCL_ICD_VENDORS=`)
		m.change(t, "install")
		expectDoctor(t, m.Setup, 0, patient, `active for Portable`, `ok +exit ordering`, `kernel: 1\. Problems: 0\.`)
		m.add(t, driver(t, "alpha"))
		expectDoctor(t, m.Setup, 0, patient, `bypassed: programs also reach alpha`, `\(alpha\) cannot run a kernel: it computed`)
	})
}

func TestDoctorOutlivesBadDrivers(t *testing.T) {
	t.Parallel()
	m := newMachine(t, rig.Runtime{Name: "missing", Library: "libmissing.so"}, rig.Runtime{Name: "empty"},
		rig.Runtime{Name: "crashes", Library: rig.Library(t, "admin_crashes.c")})
	findings := []string{
		`missing.icd.* does not load: .*No such file`, `empty.icd: it names no library`,
		`crashes.icd.* crashed \(\\x1b\[2Jno firmware`, `cannot list the platforms`,
	}
	expectDoctor(t, m.Setup, 1, patient, findings...)
	m.add(t, rig.PoCL)
	expectDoctor(t, m.Setup, 0, patient, append(findings, `ok .* ran a kernel`)...)
}

func TestDoctorOutlivesADriverThatHangs(t *testing.T) {
	t.Parallel()
	expectDoctor(t, rig.OnDriver(t, "STALL=clGetDeviceIDs=forever"), 1, "--timeout=1s", `driver.so.* hung for 1s`)
}

func TestDoctorFindsALayerThatTheLoaderPassesOver(t *testing.T) {
	m := newMachine(t, driver(t, "alpha"))
	m.change(t, "install", "--layer")
	expectDoctor(t, m.Setup, 1, patient, `installed as a layer.*\n.*OPENCL_LAYER_PATH`)
	expectDoctor(t, layered(t, m.Setup), 1, patient, `active for alpha`)
}

func TestDoctorWithoutDrivers(t *testing.T) {
	expectDoctor(t, rig.On(), 1, patient, `no driver is listed.*\n.*pocl-opencl-icd`)
}
