package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// Format and Version open every JSON report. A later release may add fields without changing Version.
const (
	Format  = "oclproxy-report"
	Version = 1
)

// Report is what the proxy found in one process, or in several that were merged.
type Report struct {
	Format    string    `json:"format"`
	Version   int       `json:"version"`
	Processes []Process `json:"processes"`
	// Findings has the faults in the order in which they came, and then each other kind, largest first.
	Findings []Finding `json:"findings"`
	// Sites is the graph of live objects, folded by where they were made, largest first.
	Sites  []Group `json:"sites"`
	Totals Totals  `json:"totals"`
}

// Process is one run of one program.
type Process struct {
	Program string    `json:"program"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	Strict  bool      `json:"strict"`
	// Ended is false if the process was still running, or died without teardown. Its leaks are then not known.
	Ended    bool     `json:"ended"`
	Timeline []Census `json:"timeline"`
	// Teardown is the order of release at exit. Steps in a row that are alike are one.
	Teardown []Step `json:"teardown"`
}

// Census counts the live objects of each kind at one time.
type Census struct {
	Seconds float64        `json:"seconds"`
	Live    map[string]int `json:"live"`
}

// Step is one action of a teardown, on Count objects from one site.
type Step struct {
	Action string `json:"action"`
	Kind   string `json:"kind"`
	Count  int    `json:"count"`
	// Site is a Group's ID.
	Site string `json:"site"`
}

// Totals count calls and objects, not findings, except for Suppressed.
type Totals struct {
	Refused    uint64 `json:"refused"`
	Reclaimed  uint64 `json:"reclaimed"`
	Suppressed int    `json:"suppressed"`
}

// Group is the objects of one kind that one call made at one site.
type Group struct {
	// ID is the same for the same kind, call and stack in any process.
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	MadeBy string `json:"made_by"`
	// Made is empty if the site is not known.
	Made  Stack  `json:"made"`
	Count int    `json:"count"`
	Bytes uint64 `json:"bytes"`
	// Estimated means that Count and Bytes were worked out from a sample of stacks. Only an inspection has it, and
	// OldestSeconds.
	Estimated     bool    `json:"estimated,omitempty"`
	OldestSeconds float64 `json:"oldest_seconds,omitempty"`
	// Labels has the first few that differ.
	Labels []string `json:"labels,omitempty"`
	// Holds has the IDs of the groups that these objects keep alive.
	Holds []string `json:"holds,omitempty"`
}

// FindingKind is a sort of finding. It is also the word that starts a suppression for it.
type FindingKind string

// Every sort of finding.
const (
	Fault      FindingKind = "fault"
	Leak       FindingKind = "leak"
	Unfinished FindingKind = "unfinished"
	Mapped     FindingKind = "mapped"
	Unset      FindingKind = "unset"
)

// Finding is one thing for the programmer to change.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Objects is what the finding is about. For a fault its Count is how many calls were refused.
	Objects Group `json:"objects"`

	// These are for a fault.
	Call     string `json:"call,omitempty"`
	Status   string `json:"status,omitempty"`
	Message  string `json:"message,omitempty"`
	Called   Stack  `json:"called,omitempty"`
	Released Stack  `json:"released,omitempty"`

	// Keeps has the released objects that are alive only because of a leak.
	Keeps []Group `json:"keeps,omitempty"`
	// Balance has the sites that retained or released the objects, if any retained them.
	Balance []Counting `json:"balance,omitempty"`
}

// Counting is a site that changed reference counts.
type Counting struct {
	Stack    Stack `json:"stack"`
	Retains  int   `json:"retains"`
	Releases int   `json:"releases"`
}

// Stack has the innermost frame first.
type Stack []Frame

// Frame is a place in a program. It has what could be found out: at least a File or a Module and Offset.
type Frame struct {
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Module   string `json:"module,omitempty"`
	Offset   uint64 `json:"offset,omitempty"`
}

func (f Frame) String() string {
	place := fmt.Sprintf("%s:%d", f.File, f.Line)
	if f.File == "" {
		place = fmt.Sprintf("%s+%#x", f.Module, f.Offset)
	}
	return strings.TrimSpace(f.Function + " " + place)
}

// inBinding is true of the wrappers that lie between most programs and OpenCL.
func (f Frame) inBinding() bool {
	place := strings.ReplaceAll(cmp.Or(f.File, f.Module), `\`, "/")
	return strings.Contains(place, "/pyopencl/") || strings.HasPrefix(f.File, "<pyopencl") ||
		strings.HasPrefix(f.File, "<generated") || path.Base(path.Dir(place)) == "CL" ||
		strings.Contains(place, "libffi") || strings.Contains(place, "/_ctypes") || strings.Contains(place, "/_cffi")
}

// Site gives the innermost frame that is the program's own. The stack must not be empty.
func (s Stack) Site() Frame {
	return s[max(0, slices.IndexFunc(s, func(f Frame) bool { return !f.inBinding() }))]
}
