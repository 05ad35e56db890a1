package strict_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestTheStoredReportHasWhatWasLogged(t *testing.T) {
	result, path := reported(t, onDriver(t), findings(t), "everything")
	// A fault is logged before it is known how often it will come.
	stored := strings.Replace(convert(t, path), ", 3 times\n", "\n", 1)
	rig.ExpectEqual(t, "the text", stored, strings.ReplaceAll(result.Stderr, "oclproxy: ", ""))
	r := open(t, path)
	rig.ExpectEqual(t, "the totals", r.Totals, report.Totals{Refused: 4})
	if p := r.Processes[0]; p.Program != rig.Native(findings(t)) || !p.Strict || !p.Ended || p.Timeline[len(p.Timeline)-1].Live["buffer"] != 17 {
		t.Errorf("the process is %+v", p)
	}
}

func TestTheReportHasTheGraphAndItsTeardown(t *testing.T) {
	_, path := reported(t, onDriver(t), findings(t), "kept_parents")
	r, kinds := open(t, path), map[string]string{}
	for _, site := range r.Sites {
		kinds[site.ID] = site.Kind
	}
	var edges, steps []string
	for _, site := range r.Sites {
		for _, id := range site.Holds {
			edges = append(edges, site.Kind+" holds "+kinds[id])
		}
	}
	for _, step := range r.Processes[0].Teardown {
		steps = append(steps, fmt.Sprint(step.Action, " ", step.Count, " ", kinds[step.Site]))
	}
	rig.ExpectEqual(t, "the edges", edges, []string{"buffer holds context", "sub-buffer holds buffer"})
	want := []string{"release 1 sub-buffer", "release 1 buffer", "release 1 context"}
	if rig.Windows { // which has no teardown at exit
		want = nil
	}
	rig.ExpectEqual(t, "the teardown", steps, want)
}

func TestFaultsSurviveACrash(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"aborts": syscall.SIGABRT, "is_killed": syscall.SIGKILL} {
		result, path := reported(t, onDriver(t), findings(t), name)
		if rig.Windows { // Linux sees only the low byte of STATUS_ILLEGAL_INSTRUCTION
			rig.ExpectEqual(t, "the status", result.Status, map[string]int{"aborts": 0x1d, "is_killed": 9}[name])
		} else {
			rig.ExpectEqual(t, "the signal", result.Signal, signal)
		}
		text := convert(t, path)
		rig.ExpectEqual(t, "the fault", outline(t, text)[:4], outlines["stale_use"][:4])
		expectMatches(t, text, "its leaks are not known")
	}
}

func TestAReportWithoutStrictModeKeepsTheStatus(t *testing.T) {
	result, path := reported(t, rig.PatientOnDriver(t), findings(t), "leaks")
	rig.ExpectEqual(t, "the run", result, rig.Result{})
	expectMatches(t, convert(t, path), `14 leaked objects \(2750 bytes\)`)
}

func TestReclaimedEventsAreCountedAndKeepTheirSite(t *testing.T) {
	result, path := reported(t, onDriver(t), rig.Program(t, "strict_many.c"), "events", "20000")
	reclaimed := open(t, path).Totals.Reclaimed
	if reclaimed < 10_000 || reclaimed > 20_000 {
		t.Errorf("%d events were reclaimed", reclaimed)
	}
	expectFindings(t, result,
		"leak: 20000 events, never released",
		"  made by clEnqueueMarker at: @events",
		keptContext,
		"  keeps alive 1 queue, made by clCreateCommandQueue at:",
		fmt.Sprintf("SUMMARY: 0 faults, 20000 leaked objects (0 bytes), 0 other findings; %d events reclaimed", reclaimed))
}
