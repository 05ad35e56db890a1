package report_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

func TestEachSiteIsLoggedOnceAndTextStaysOnOneLine(t *testing.T) {
	var lines []string
	log := report.NewLog(func(line string) { lines = append(lines, line) })
	recorder := report.NewRecorder(log, settings.Settings{}, registry.New(registry.Options{}))
	// The second and third differ only above the call site.
	for _, offsets := range [][2]uint64{{1, 7}, {1, 7}, {1, 8}, {2, 7}} {
		stack := recorder.Stacks.Intern(fmt.Append(nil, offsets), func() report.Stack {
			return report.Stack{{Module: "m", Offset: offsets[0]}, {Module: "m", Offset: offsets[1]}}
		})
		recorder.Refused(report.Refusal{Call: opencl.ReleaseEvent, Status: opencl.InvalidEvent, Cause: errors.New("é\n\x1b[2J"), Stack: stack})
	}
	const start = `clReleaseEvent: é\n\x1b[2J; refused with CL_INVALID_EVENT, called from m+0x`
	if !slices.Equal(lines, []string{start + "1", start + "2"}) {
		t.Errorf("got %q", lines)
	}
}

func TestALogFileIsNamedForTheProcessAndAppendedTo(t *testing.T) {
	folder := t.TempDir()
	for _, line := range []string{"one", "two"} {
		report.Destination(filepath.Join(folder, "log.%p"))(line)
	}
	text, err := os.ReadFile(filepath.Join(folder, fmt.Sprint("log.", os.Getpid())))
	if string(text) != "oclproxy: one\noclproxy: two\n" {
		t.Errorf("got %q, %v", text, err)
	}
}
