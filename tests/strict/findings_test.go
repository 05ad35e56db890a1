package strict_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

var outlines = map[string][]string{
	"stale_use": {
		`fault: clEnqueueReadBuffer: buffer "scratch" (made by clCreateBuffer) was already released; refused with CL_INVALID_MEM_OBJECT`,
		"  called at: @read",
		"  released at: @released",
		"  made by clCreateBuffer at: @made",
		"SUMMARY: 1 fault, 0 leaked objects (0 bytes), 0 other findings",
	},
	"extra_release": {
		"fault: clReleaseEvent: event (made by clEnqueueMarker) was already released; refused with CL_INVALID_EVENT",
		"  called at: @second",
		"  released at: @first",
		"  made by clEnqueueMarker at: @marker",
		"SUMMARY: 1 fault, 0 leaked objects (0 bytes), 0 other findings",
	},
	"leaks": {
		`leak: 2 buffers, 2000 bytes, labelled "tiles", never released`,
		"  made by clCreateBuffer at: @large",
		"leak: 7 buffers, 700 bytes, never released",
		"  made by clCreateBuffer at: @medium",
		"leak: 5 buffers, 50 bytes, never released",
		"  made by clCreateBuffer at: @small",
		keptContext,
		"SUMMARY: 0 faults, 14 leaked objects (2750 bytes), 0 other findings",
	},
	"context_by_type": {
		"leak: 1 context, never released",
		"  made by clCreateContextFromType at: @typed",
		"SUMMARY: 0 faults, 1 leaked object (0 bytes), 0 other findings",
	},
	"kept_parents": {
		"leak: 1 sub-buffer, never released",
		"  made by clCreateSubBuffer at: @part",
		"  keeps alive 1 buffer, 4096 bytes, made by clCreateBuffer at: @whole",
		keptContext,
		"SUMMARY: 0 faults, 1 leaked object (0 bytes), 0 other findings",
	},
	"unbalanced": {
		"leak: 1 buffer, 8 bytes, never released",
		"  made by clCreateBuffer at: @shared",
		"  retained 3 times at: @retain",
		"  released 2 times at: @release",
		keptContext,
		"SUMMARY: 0 faults, 1 leaked object (8 bytes), 0 other findings",
	},
	"unfinished": {
		"leak: 1 queue, never released",
		"  made by clCreateCommandQueue at: @queue",
		keptContext,
		"unfinished: 1 queue, left with commands that the program never waited for",
		"  made by clCreateCommandQueue at: @queue",
		"SUMMARY: 0 faults, 1 leaked object (0 bytes), 1 other finding",
	},
	"mapped": {
		"leak: 1 buffer, 64 bytes, never released",
		"  made by clCreateBuffer at: @mapped",
		keptContext,
		"mapped: 1 mapping, 32 bytes, never unmapped",
		"  made by clEnqueueMapBuffer at: @map",
		"SUMMARY: 0 faults, 1 leaked object (64 bytes), 1 other finding",
	},
	"mapped_and_released": {
		"mapped: 1 mapping, 32 bytes, never unmapped",
		"  made by clEnqueueMapBuffer at: @map",
		"SUMMARY: 0 faults, 0 leaked objects (0 bytes), 1 other finding",
	},
	"unset": {
		"leak: 1 user event, never released",
		"  made by clCreateUserEvent at: @gate",
		keptContext,
		"unset: 1 user event, never set",
		"  made by clCreateUserEvent at: @gate",
		"SUMMARY: 0 faults, 1 leaked object (0 bytes), 1 other finding",
	},
}

func TestEachFindingNamesItsLines(t *testing.T) {
	for runtime, setup := range map[string]rig.Setup{"driver": onDriver(t), "pocl": onPoCL()} {
		for name, want := range outlines {
			t.Run(runtime+"/"+name, func(t *testing.T) {
				t.Parallel()
				expectFindings(t, setup.Run(t, findings(t), name), want...)
			})
		}
	}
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

func TestAFailingStatusIsKept(t *testing.T) {
	result := onDriver(t).Run(t, findings(t), "exits_with_7")
	rig.ExpectEqual(t, "the outline", outline(t, result.Stderr), outlines["leaks"])
	rig.ExpectEqual(t, "the status", result.Status, 7)
	rig.ExpectEqual(t, "a correct program", onPoCL().Run(t, rig.Program(t, "strict_correct.c"), "balances_everything", "7"), rig.Result{Status: 7})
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
