//go:build !linux

package inspect

import (
	"errors"

	"oclproxy.example/oclproxy/report"
)

// Serve is only for Linux.
func Serve(*report.Log, func() *report.Report) (socket int, _ error) {
	return -1, errors.ErrUnsupported
}
