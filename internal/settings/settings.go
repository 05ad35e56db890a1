// Package settings reads the OCL_PROXY_ variables.
package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The variables that users set.
const (
	StrictVariable       = "OCL_PROXY_STRICT"
	ReportVariable       = "OCL_PROXY_REPORT"
	SuppressionsVariable = "OCL_PROXY_SUPPRESSIONS"
	InspectVariable      = "OCL_PROXY_INSPECT"
	VendorsVariable      = "OCL_PROXY_VENDORS"
	LogVariable          = "OCL_PROXY_LOG"
	DeadlineVariable     = "OCL_PROXY_DEADLINE"
	ObserveVariable      = "OCL_PROXY_OBSERVE"
	DisableVariable      = "OCL_PROXY_DISABLE"
)

const defaultDeadline = 2 * time.Second

// Settings are what the user asked for, or the defaults.
type Settings struct {
	// Vendors are folders, .icd files or libraries. None means those that the OpenCL loader would have found.
	Vendors []string
	// Log is a path in which %p stands for the process id. Empty means standard error.
	Log string
	// Report is a path like Log, and Suppressions a plain one. Empty means none.
	Report, Suppressions string
	Strict, Inspect      bool
	Deadline             time.Duration
	Observe              bool
	Disable              bool
	// ReclaimAtOnce is for tests: every finished event is reclaimed as soon as the proxy can.
	ReclaimAtOnce bool
}

// WantsFindings reports whether anything is made of what the program leaves behind.
func (s Settings) WantsFindings() bool { return !s.Disable && (s.Strict || s.Report != "") }

// Lookup reads the environment.
var Lookup = os.Getenv

// Getenv gives a variable without the white space around its value.
func Getenv(name string) string { return strings.TrimSpace(Lookup(name)) }

// Read gives the settings, and a complaint for each value that it replaced with the default.
func Read() (Settings, []error) {
	var r reader
	return Settings{
		Vendors:      PathList(Getenv(VendorsVariable)),
		Log:          absolute(Getenv(LogVariable)),
		Report:       absolute(Getenv(ReportVariable)),
		Suppressions: Getenv(SuppressionsVariable),
		Strict:       r.flag(StrictVariable),
		Inspect:      r.flag(InspectVariable),
		Deadline:     r.duration(DeadlineVariable, defaultDeadline),
		Observe:      r.flag(ObserveVariable),
		Disable:      r.flag(DisableVariable),

		ReclaimAtOnce: r.flag("OCL_PROXY_TEST_RECLAIM_AT_ONCE"),
	}, r.complaints
}

// absolute keeps a path's meaning when the program changes its working directory.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

// PathList splits a list like PATH, and leaves out empty entries.
func PathList(list string) (paths []string) {
	for _, path := range filepath.SplitList(list) {
		if path = strings.TrimSpace(path); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// ExpandPID puts the process id in place of %p.
func ExpandPID(path string) string { return strings.ReplaceAll(path, "%p", strconv.Itoa(os.Getpid())) }

// A Complaint is about a value that was replaced with the default.
type Complaint struct{ Variable, Takes, Value, Default string }

func (c Complaint) Error() string {
	return fmt.Sprintf("%s takes %s, not %q; using %s", c.Variable, c.Takes, c.Value, c.Default)
}

type reader struct{ complaints []error }

func (r *reader) complain(name, takes, fallback string) {
	r.complaints = append(r.complaints, Complaint{name, takes, Getenv(name), fallback})
}

func (r *reader) flag(name string) bool {
	switch strings.ToLower(Getenv(name)) {
	case "1", "true", "yes", "on":
		return true
	case "", "0", "false", "no", "off":
	default:
		r.complain(name, "1 or 0", "0")
	}
	return false
}

func (r *reader) duration(name string, fallback time.Duration) time.Duration {
	text := strings.ToLower(strings.ReplaceAll(Getenv(name), " ", ""))
	if text == "" {
		return fallback
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		r.complain(name, "a time above zero, such as 500ms or 10s", fallback.String())
		return fallback
	}
	return duration
}
