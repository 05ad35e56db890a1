package main

import (
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/report"
)

// refusal keeps a call from the driver. One without a cause is not logged.
type refusal struct {
	status opencl.Status
	cause  error
}

// refuse ends the call with an error, and records where it came from.
func (f *frame) refuse(refused *refusal) {
	if refused.cause == nil {
		f.fail(refused.status)
		return
	}
	f.trace(func(f *frame) {
		if proxy.Recorder.Refused(report.Refusal{Call: f.fn.ID, Status: refused.status, Cause: refused.cause, Stack: f.stack}) {
			bequest.Update()
		} else {
			bequest.UpdateSoon()
		}
		f.fail(refused.status)
	})
}
