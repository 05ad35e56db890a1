package strict_test

import (
	"slices"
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

func expectEachOutline(t *testing.T, setup rig.Setup) {
	for name, want := range outlines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectFindings(t, setup.Run(t, findings(t), name), atExit(want)...)
		})
	}
}

// atExit takes from an outline what only the driver could tell, on Windows, where exit cannot ask it.
func atExit(outline []string) []string {
	first := slices.IndexFunc(outline, func(line string) bool {
		return strings.HasPrefix(line, "unfinished:") || strings.HasPrefix(line, "unset:")
	})
	if !rig.Windows || first < 0 {
		return outline
	}
	summary := strings.Replace(outline[len(outline)-1], "1 other finding", "0 other findings", 1)
	return slices.Concat(outline[:first], []string{summary})
}

func TestEachFindingNamesItsLines(t *testing.T) { expectEachOutline(t, onDriver(t)) }

func TestAFailingStatusIsKept(t *testing.T) {
	result := onDriver(t).Run(t, findings(t), "exits_with_7")
	rig.ExpectEqual(t, "the outline", outline(t, result.Stderr), outlines["leaks"])
	rig.ExpectEqual(t, "the status", result.Status, 7)
}
