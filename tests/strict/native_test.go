//go:build !wine

// These need a real runtime, a shell, or a driver that can be asked at exit.

package strict_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func onPoCL() rig.Setup { return rig.On(rig.PoCL).Proxied().With(rig.Patient, strict) }

func TestEachFindingNamesItsLinesOnPoCL(t *testing.T) { expectEachOutline(t, onPoCL()) }

func TestACorrectProgramKeepsItsFailingStatus(t *testing.T) {
	rig.ExpectEqual(t, "the run", onPoCL().Run(t, rig.Program(t, "strict_correct.c"), "balances_everything", "7"), rig.Result{Status: 7})
}

func TestAUserEventThatWasReleasedUnset(t *testing.T) {
	expectFindings(t, onDriver(t).Scripted("COMPLETE=flush").Run(t, findings(t), "unset_and_released"),
		"unset: 1 user event, never set",
		"  made by clCreateUserEvent at: @awaited",
		"SUMMARY: 0 faults, 0 leaked objects (0 bytes), 1 other finding")
}

func TestTwoRunsGiveTheSameText(t *testing.T) {
	t.Parallel()
	first, second := onPoCL().Run(t, findings(t), "everything"), onPoCL().Run(t, findings(t), "everything")
	expectMatches(t, first.Stderr, `SUMMARY: 2 faults, 19 leaked objects \(2822 bytes\), 3 other findings\n\z`)
	rig.ExpectEqual(t, "the second run", second, first)
}

func TestCorrectProgramsPrintNothing(t *testing.T) {
	program := rig.Program(t, "strict_correct.c")
	for _, name := range rig.Cases(t, program) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig.ExpectEqual(t, "the run", onPoCL().Run(t, program, name), rig.Result{})
		})
	}
	t.Run("clinfo", func(t *testing.T) {
		t.Parallel()
		rig.ExpectEqual(t, "the log", onPoCL().Succeed(t, "clinfo").Log(), nil)
	})
	t.Run("pyopencl", func(t *testing.T) {
		t.Parallel()
		rig.ExpectEqual(t, "the log", onPoCL().Succeed(t, "/usr/bin/python3", rig.Path("tests/programs/arrays.py")).Log(), nil)
	})
}

func TestTheManualsExampleAndItsFix(t *testing.T) {
	t.Parallel()
	source := rig.Path("examples/strict/frames.c")
	manual := read(t, rig.Path("docs/strict.md"))
	buggy := onPoCL().Run(t, rig.Program(t, source, "-fdebug-prefix-map="+rig.Path("examples/strict")+"=/src"))
	if buggy.Status != findingsStatus || !strings.Contains(manual, buggy.Stderr) {
		t.Errorf("the manual does not show this:\n%s", buggy)
	}
	const blank, create = "    if (blank) return 0;\n", "    cl_mem frame ="
	fixed := strings.Replace(strings.Replace(read(t, source), blank, "", 1), create, blank+create, 1)
	program := rig.Program(t, write(t, "frames.c", fixed), "-I", rig.Path("examples/strict"))
	rig.ExpectEqual(t, "the log after the fix", onPoCL().Succeed(t, program).Log(), nil)
}

func TestPythonBindings(t *testing.T) {
	t.Parallel()
	result := onPoCL().Run(t, "/usr/bin/python3", rig.Path("tests/programs/strict_bindings.py"))
	expectMatches(t, result.Stderr, ` upload /.*/strict_bindings\.py:\d+$`)
	// pyopencl has its own words for a release that fails.
	result.Stderr = strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(result.Stderr)), func(line string) bool {
		return !strings.HasPrefix(line, "oclproxy: ") && !strings.HasPrefix(line, " ")
	}), "")
	expectFindings(t, result,
		"fault: clReleaseMemObject: buffer (made by clCreateBuffer) was already released; refused with CL_INVALID_MEM_OBJECT",
		"  called at: @again",
		"  released at: @borrowed",
		"  made by clCreateBuffer at: @owner",
		"leak: 1 buffer, 4096 bytes, never released",
		"  made by clCreateBuffer at: @upload @script",
		keptContext,
		"SUMMARY: 1 fault, 1 leaked object (4096 bytes), 0 other findings")
}

func TestEachProcessWritesItsOwnReportAndTheyMerge(t *testing.T) {
	folder := t.TempDir()
	pids := onDriver(t).With("OCL_PROXY_REPORT="+folder+"/rank-%p.json").
		Run(t, "sh", "-c", `for rank in 1 2 3; do "$0" everything & echo $!; done; wait`, findings(t)).Stdout
	var paths []string
	for pid := range strings.FieldsSeq(pids) {
		paths = append(paths, filepath.Join(folder, "rank-"+pid+".json"))
		rig.ExpectEqual(t, "the process id", fmt.Sprint(open(t, paths[len(paths)-1]).Processes[0].PID), pid)
	}
	rig.ExpectEqual(t, "files written", len(strings.Fields(tool(t, "ls", "-A", folder))), 3)
	text := convert(t, paths...)
	expectMatches(t, text, "^fault: clEnqueueReadBuffer: .*, 9 times$", `^leak: 6 buffers, 6000 bytes, labelled "tiles",`,
		"retained 9 times", `^SUMMARY: 2 faults, 57 leaked objects \(8466 bytes\), 3 other findings$`)

	merged := filepath.Join(t.TempDir(), "merged.json")
	convert(t, append(paths, "-o", merged)...)
	rig.ExpectEqual(t, "the merged report's text", convert(t, merged), text)
}
