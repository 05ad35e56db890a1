package guest_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// expectGoodGuest runs a host that is built on tests/programs/guest_work.h.
func expectGoodGuest(t *testing.T, setup rig.Setup, program string, args ...string) {
	t.Helper()
	result, record := setup.Recorded(t, program, args...)
	rig.RequireOwnEnding(t, result)
	rig.ExpectEqual(t, "standard error", result.Stderr, "")
	record.Before(t, "exit-handler").RequireOrderlyRelease(t)
}

func TestInsideCPython(t *testing.T) {
	t.Parallel()
	library := rig.Library(t, "guest_library.c", "-lOpenCL")
	expectGoodGuest(t, rig.PatientOnDriver(t), "python3", rig.Path("tests/programs/guest_python.py"), library)
}

func TestInsideAJVM(t *testing.T) {
	t.Parallel()
	compiler, err := exec.LookPath("javac")
	if err == nil {
		compiler, err = filepath.EvalSymlinks(compiler)
	}
	if err != nil {
		t.Fatal(err)
	}
	jdk := filepath.Dir(filepath.Dir(compiler))
	library := rig.Library(t, "guest_jni.c", "-I", jdk+"/include", "-I", jdk+"/include/linux", "-lOpenCL")
	expectGoodGuest(t, rig.PatientOnDriver(t), jdk+"/bin/java", rig.Path("tests/programs/guest_jvm.java"), library)
}

func TestInsideAGoProgram(t *testing.T) {
	t.Parallel()
	host := filepath.Join(t.TempDir(), "host")
	// Go's cache cannot see headers in other folders, so a flag that differs each time makes it compile again.
	build := exec.Command("go", "build", "-gcflags=-D="+t.TempDir(), "-o", host, rig.Path("tests/programs/guest_go/main.go"))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	expectGoodGuest(t, rig.PatientOnDriver(t), host)
}

func TestInsideSanitizedBuilds(t *testing.T) {
	for _, sanitizer := range []string{"address", "thread"} {
		t.Run(sanitizer, func(t *testing.T) {
			t.Parallel()
			expectGoodGuest(t, rig.PatientOnDriver(t), rig.Program(t, "guest_checked.c", "-fsanitize="+sanitizer))
		})
	}
}

func TestUnderValgrind(t *testing.T) {
	t.Parallel()
	expectGoodGuest(t, rig.PatientOnDriver(t), "valgrind", "--quiet", "--error-exitcode=1", "--leak-check=full",
		"--suppressions="+rig.Path("share/oclproxy/valgrind.supp"), rig.Program(t, "guest_checked.c"))
}
