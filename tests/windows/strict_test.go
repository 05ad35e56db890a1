//go:build wine

package windows_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func strictly(t *testing.T) rig.Setup { return throughRun(t).With("OCL_PROXY_STRICT=1") }

func TestWhatIsReleasedAtTerminationIsNoLeak(t *testing.T) {
	t.Parallel()
	for _, e := range idleEndings {
		t.Run(e.String(), func(t *testing.T) {
			result, record := e.run(t, strictly(t), 0)
			rig.ExpectEqual(t, "the run", result, rig.Result{Stdout: "stdio\n"})
			record.RequireSequence(t, "gave back")
		})
	}
}

func TestWhatTerminationForgetsIsALeak(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]int{0: findingsStatus, 7: 7} {
		result, _ := classic.run(t, strictly(t).With("FORGETS=1"), status)
		rig.ExpectEqual(t, "the status", result.Status, want)
		expectText(t, result.Stderr, "leak: 1 buffer, 4 bytes, never released", " acquire ", "windows_owner.h:",
			"SUMMARY: 0 faults, 1 leaked object (4 bytes), 0 other findings")
	}
}

func TestAReclaimedEventCanBeReleasedAtTermination(t *testing.T) {
	t.Parallel()
	result, record := classic.run(t, strictly(t).With("LEAKS=5000"), 0)
	record.RequireSequence(t, "released event#1", "giving back", "gave back")
	rig.ExpectEqual(t, "the status", result.Status, findingsStatus)
	expectText(t, result.Stderr, "leak: 5000 events, never released", "SUMMARY: 0 faults, 5000 leaked objects (0 bytes)")
}

func TestLeaksAreReportedWhenThreadsDieInTheProxy(t *testing.T) {
	t.Parallel()
	setup := strictly(t)
	repeat(t, 10, func(t *testing.T) {
		result, _ := ending{"windows_owner.c", "after_driver", "busy"}.run(t, setup, 0)
		rig.ExpectEqual(t, "the status", result.Status, findingsStatus)
		expectText(t, result.Stderr, "leak: 3 queues, never released", "SUMMARY: 0 faults")
	})
}

func TestAnAbruptEndGetsNoLeakReport(t *testing.T) {
	t.Parallel()
	// Linux sees only the low byte of 0xC0000005.
	for name, status := range map[string]int{"leak_and_crash": 5, "leak_and_terminate": 0} {
		result := strictly(t).Run(t, host(t), name)
		if result.Status != status || strings.Contains(result.Stderr, "leak:") {
			t.Errorf("%s: want status %d and no leaks, got %s", name, status, result)
		}
	}
}

func TestRunsFlagsWriteAReportThatTheCommandReads(t *testing.T) {
	t.Parallel()
	const summary = "SUMMARY: 0 faults, 3 leaked objects (4 bytes), 0 other findings"
	folder := t.TempDir()
	stored, page := rig.Native(filepath.Join(folder, "réport 1.json")), filepath.Join(folder, "report.html")
	result := rig.OnDriver(t).Run(t, command(t), "run", "--strict", "--report", stored, "--", rig.Native(host(t)), "leak_and_exit_process")
	rig.ExpectEqual(t, "the status", result.Status, findingsStatus)
	expectText(t, result.Stderr, summary)
	expectText(t, rig.On().Succeed(t, command(t), "report", stored).Stdout, summary, "leak_and_exit_process", "windows_host.c:")

	rig.On().Succeed(t, command(t), "report", stored, "-o", rig.Native(page))
	html, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, string(html), `<section id="findings">`, "leak_and_exit_process")
}
