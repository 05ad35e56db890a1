package guest_test

import (
	"fmt"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const trouble = "guest_trouble.c"

var unwritableLogs = []string{"closed_pipe", "closed_pipe_with_sigpipe_ignored", "closed_pipe_with_sigpipe_handled", "full_device"}

func TestUnwritableStandardErrorHarmsNobody(t *testing.T) {
	for _, name := range unwritableLogs {
		t.Run(name, func(t *testing.T) {
			rig.RequireQuietEnding(t, rig.PatientOnDriver(t).Run(t, rig.Program(t, trouble), name), "protected")
		})
	}
}

func TestFullLogFileFallsBackToStandardError(t *testing.T) {
	result := rig.PatientOnDriver(t).With("OCL_PROXY_LOG=/dev/full").Run(t, rig.Program(t, trouble), "work")
	rig.RequireOwnEnding(t, result, "protected")
	var subjects []string
	for _, line := range result.Log() {
		subjects = append(subjects, strings.Fields(line)[0])
	}
	rig.ExpectEqual(t, "the lines' subjects", subjects, []string{"OCL_PROXY_LOG", "clReleaseMemObject:"})
}

func TestFilesThatCannotGrowHarmNobody(t *testing.T) {
	result := rig.PatientOnDriver(t).With("OCL_PROXY_LOG=log").Run(t, rig.Program(t, trouble), "full_disk")
	rig.RequireOwnEnding(t, result, "protected")
	if log := result.Log(); len(log) != 2 || !strings.HasPrefix(log[0], "OCL_PROXY_LOG") {
		t.Errorf("want one line about the log and then the fault, got %q", log)
	}
}

func runLimited(t *testing.T, mebibytes int, name string) rig.Result {
	t.Helper()
	script := fmt.Sprintf(`ulimit -v %d && exec "$0" "$1"`, mebibytes<<10)
	return rig.PatientOnDriver(t).Run(t, "sh", "-c", script, rig.Program(t, trouble), name)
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
			result, record := rig.PatientOnDriver(t).Recorded(t, rig.Program(t, trouble), name)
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
