package guest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

func trouble(t *testing.T) string { return rig.Program(t, "guest_trouble.c", "-lm") }

var unwritableLogs = []string{"closed_pipe", "closed_pipe_with_sigpipe_ignored", "closed_pipe_with_sigpipe_handled", "full_device"}

func TestUnwritableStandardErrorHarmsNobody(t *testing.T) {
	for _, name := range unwritableLogs {
		t.Run(name, func(t *testing.T) {
			rig.RequireQuietEnding(t, rig.PatientOnDriver(t).Run(t, trouble(t), name), "protected")
		})
	}
}

func TestFullLogFileFallsBackToStandardError(t *testing.T) {
	result := rig.PatientOnDriver(t).With("OCL_PROXY_LOG=/dev/full").Run(t, trouble(t), "work")
	rig.RequireOwnEnding(t, result, "protected")
	var subjects []string
	for _, line := range result.Log() {
		subjects = append(subjects, strings.Fields(line)[0])
	}
	rig.ExpectEqual(t, "the lines' subjects", subjects, []string{"OCL_PROXY_LOG", "clReleaseMemObject:"})
}

func TestFilesThatCannotGrowHarmNobody(t *testing.T) {
	for _, variable := range []string{"OCL_PROXY_LOG", "OCL_PROXY_REPORT"} {
		t.Run(variable, func(t *testing.T) {
			setup := rig.PatientOnDriver(t).With(variable + "=output")
			result := setup.Run(t, trouble(t), "full_disk")
			rig.RequireOwnEnding(t, result, "protected")
			if log := result.Log(); len(log) != 2 || !strings.Contains(result.Stderr, "oclproxy: "+variable) {
				t.Errorf("want the fault and one line about %s, got %q", variable, log)
			}
		})
	}
}

func TestALimitOnFileSizesLeavesTheProgramUnprotected(t *testing.T) {
	result := rig.PatientOnDriver(t).Run(t, "sh", "-c", `ulimit -f 0 && exec "$0" work`, trouble(t))
	rig.RequireOwnEnding(t, result, "unprotected")
	rig.ExpectEqual(t, "warnings", strings.Count(result.Stderr, "ulimit -f"), 1)
}

func TestAPipeWithNoReaderIsNeitherAwaitedNorReplaced(t *testing.T) {
	for _, variable := range []string{"OCL_PROXY_LOG", "OCL_PROXY_REPORT"} {
		pipe := filepath.Join(t.TempDir(), "pipe")
		must.Do(syscall.Mkfifo(pipe, 0o600))
		result := rig.PatientOnDriver(t).With(variable+"="+pipe).Run(t, trouble(t), "work")
		rig.RequireOwnEnding(t, result, "protected")
		rig.ExpectEqual(t, "complaints", strings.Count(result.Stderr, "cannot be written"), 1)
		rig.ExpectEqual(t, "the file's type", must.Get(os.Lstat(pipe)).Mode().Type(), os.ModeNamedPipe)
	}
}

func TestTheHostKeepsItsFloatingPointState(t *testing.T) {
	rig.WithAndWithoutProxy(t, rig.OnDriver(t), func(t *testing.T, setup rig.Setup) {
		setup.Succeed(t, trouble(t), "traps_inexact_results")
	})
}

func runLimited(t *testing.T, mebibytes int, name string) rig.Result {
	t.Helper()
	script := fmt.Sprintf(`ulimit -v %d && exec "$0" "$1"`, mebibytes<<10)
	return rig.PatientOnDriver(t).Run(t, "sh", "-c", script, trouble(t), name)
}

const leastAddressSpace = 16 << 10 // MiB

func TestTightAddressSpaceLeavesTheProgramUnprotected(t *testing.T) {
	for _, mebibytes := range []int{64, 1536, leastAddressSpace - 1} {
		t.Run(fmt.Sprint(mebibytes, " MiB"), func(t *testing.T) {
			result := runLimited(t, mebibytes, "work")
			rig.RequireOwnEnding(t, result, "unprotected")
			rig.ExpectOneLine(t, result, "unprotected", "ulimit -v")
		})
	}
	for _, name := range unwritableLogs {
		t.Run(name, func(t *testing.T) { rig.RequireOwnEnding(t, runLimited(t, 64, name), "unprotected") })
	}
}

func TestLeastAddressSpaceIsEnough(t *testing.T) {
	result := runLimited(t, leastAddressSpace, "work")
	rig.RequireOwnEnding(t, result, "protected")
	rig.ExpectOneLine(t, result, "already released")
}

func TestPanicFailsOneCallAndCancelsTeardown(t *testing.T) {
	for _, name := range []string{
		"label_in_first_page", "label_in_guard_page", "properties_in_first_page", "properties_in_guard_page",
	} {
		t.Run(name, func(t *testing.T) {
			result, record := rig.PatientOnDriver(t).Recorded(t, trouble(t), name)
			rig.RequireOwnEnding(t, result, "protected")
			rig.ExpectOneLine(t, result, "internal error")
			rig.ExpectEqual(t, "unreleased", record.Unreleased(), []string{"context#1", "queue#1"})
			rig.ExpectEqual(t, "queues drained", record.After(t, "leaving").Notes("clFinish"), nil)
		})
	}
}

func TestTheHostMayCloseEveryDescriptor(t *testing.T) {
	for inspect, opened := range map[string]string{"0": "0\n", "1": "1\n"} {
		setup := rig.PatientOnDriver(t).With("OCL_PROXY_INSPECT=" + inspect)
		rig.ExpectEqual(t, "the result", setup.Run(t, rig.Program(t, "guest_descriptors.c")), rig.Result{Stdout: opened})
	}
}
