package report_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/report"
)

type site uintptr

func (s site) Key() uintptr   { return uintptr(s) }
func (s site) String() string { return fmt.Sprint("site ", uintptr(s)) }

func TestEachSiteIsLoggedOnceAndTextStaysOnOneLine(t *testing.T) {
	var lines []string
	log := report.NewLog(func(line string) { lines = append(lines, line) })
	refusal := report.Refusal{Call: opencl.ReleaseEvent, Status: opencl.InvalidEvent, Cause: errors.New("é\n\x1b[2J")}
	for _, from := range []site{1, 1, 2, 1} {
		log.Refused(refusal, from)
	}
	const start = `clReleaseEvent: é\n\x1b[2J; refused with CL_INVALID_EVENT, called from site `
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
