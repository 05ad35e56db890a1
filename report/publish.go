package report

import (
	"errors"

	"oclproxy.example/oclproxy/internal/files"
	"oclproxy.example/oclproxy/internal/settings"
)

// FindingsStatus is what a process in strict mode exits with if it has findings and would have succeeded.
const FindingsStatus = 23

// Announce logs a final report, less the faults that were logged as they came, and reports whether it has findings.
func (r *Report) Announce(log *Log) bool {
	for _, finding := range r.Findings {
		if finding.Kind != Fault {
			log.Block(finding.String())
		}
	}
	if len(r.Findings) > 0 || r.Totals.Suppressed > 0 {
		log.Printf("%s", r.Summary())
	}
	return len(r.Findings) > 0
}

// Save writes the report to a file, or logs why it cannot.
func (r *Report) Save(log *Log, path string) {
	text, err := r.JSON()
	if err == nil {
		err = files.Replace(path, text)
	}
	if err != nil {
		log.Once("%s: %s cannot be written: %v", settings.ReportVariable, path, RootCause(err))
	}
}

// RootCause leaves out the layers of an error that only name a file, which may be a temporary one.
func RootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
