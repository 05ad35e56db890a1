// Package strict_test tests strict mode and the reports from outside.
package strict_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	strict         = "OCL_PROXY_STRICT=1"
	findingsStatus = 23
)

// onDriver runs commands only when the program waits for them, so that what is unfinished does not depend on timing.
func onDriver(t *testing.T) rig.Setup { return rig.PatientOnDriver(t, "COMPLETE=finish").With(strict) }

func findings(t *testing.T) string { return rig.Program(t, "strict_findings.c") }

// otherFindings is how many the case "everything" has beside its 10 faults and leaks. See atExit.
func otherFindings() int {
	if rig.Windows {
		return 1
	}
	return 3
}

// reported runs a program, and gives the path of its JSON report too.
func reported(t *testing.T, s rig.Setup, program string, args ...string) (rig.Result, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	return s.With("OCL_PROXY_REPORT="+path).Run(t, program, args...), path
}

func open(t *testing.T, paths ...string) *report.Report {
	t.Helper()
	r, err := merge.Files(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// tool runs a program that needs no runtime, and gives its output.
func tool(t *testing.T, program string, args ...string) string {
	t.Helper()
	return rig.Setup{}.Succeed(t, program, args...).Stdout
}

// convert runs `oclproxy report`.
func convert(t *testing.T, args ...string) string {
	t.Helper()
	return tool(t, rig.Product(t, rig.CommandFile), append([]string{"report"}, args...)...)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// expectMatches holds a text against regular expressions, in which ^ and $ are a line's ends.
func expectMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("nothing matches %q in:\n%s", pattern, text)
		}
	}
}

var (
	ownFrame     = regexp.MustCompile(`^    #\d+ .* (/.*/strict_\w+\.\w+):(\d+)$`)
	lineName     = regexp.MustCompile(` @\w+`)
	objectNumber = regexp.MustCompile(` #\d+`)
)

// outline gives a text report's titles and headings. In place of each stack it has the names that the test program's
// source gives to the frames' lines.
func outline(t *testing.T, text string) (lines []string) {
	t.Helper()
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if frame := ownFrame.FindStringSubmatch(line); frame != nil {
			number, _ := strconv.Atoi(frame[2])
			lines[len(lines)-1] += lineName.FindString(strings.Split(read(t, frame[1]), "\n")[number-1])
		} else if line != "" && !strings.HasPrefix(line, "    #") {
			lines = append(lines, objectNumber.ReplaceAllString(strings.TrimPrefix(line, "oclproxy: "), ""))
		}
	}
	return lines
}

// expectFindings holds a strict run against an outline.
func expectFindings(t *testing.T, result rig.Result, want ...string) {
	t.Helper()
	rig.ExpectEqual(t, "the outline", outline(t, result.Stderr), want)
	rig.ExpectEqual(t, "the status", result.Status, findingsStatus)
	if t.Failed() {
		t.Log(result)
	}
}

// keptContext follows the first leak in a context that the program released.
const keptContext = "  keeps alive 1 context, made by clCreateContext at:"
