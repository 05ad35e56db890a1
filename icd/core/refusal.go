package main

import (
	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/report"
)

// refusal keeps a call from the driver. One without a cause is not logged.
type refusal struct {
	status opencl.Status
	cause  error
}

// refuse ends the call with an error, and logs where it came from.
func (f *frame) refuse(refused *refusal) {
	logFrom := func(f *frame, site uintptr) {
		proxy.Log.Refused(report.Refusal{Call: f.fn.ID, Status: refused.status, Cause: refused.cause}, callSite(site))
		f.fail(refused.status)
	}
	switch {
	case refused.cause == nil:
		f.fail(refused.status)
	case inProgram(f.Site):
		logFrom(f, f.Site)
	default:
		f.Next, f.then = api.NextTrace, func(f *frame) {
			site := f.Site
			for _, address := range f.Frames[:f.Result] {
				if inProgram(address) {
					site = address
					break
				}
			}
			logFrom(f, site)
		}
	}
}

// callSite is a return address in the program.
type callSite uintptr

func (s callSite) Key() uintptr { return uintptr(s) }

// String names the call instruction, which lies just before the return address.
func (s callSite) String() string {
	return linker.Containing(linker.Modules(), uintptr(s)).Describe(uintptr(s) - 1)
}
