package main

import (
	"slices"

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
	if refused.cause == nil {
		f.fail(refused.status)
		return
	}
	f.locate(func(f *frame, site callSite) {
		proxy.Log.Refused(report.Refusal{Call: f.fn.ID, Status: refused.status, Cause: refused.cause}, site)
		f.fail(refused.status)
	})
}

// locate finds where the program made the call, and goes on from there.
func (f *frame) locate(then func(*frame, callSite)) {
	if inProgram(f.Site) {
		then(f, callSite(f.Site))
		return
	}
	f.Next, f.then = api.NextTrace, func(f *frame) {
		frames, site := f.Frames[:f.Result], f.Site
		if i := slices.IndexFunc(frames, inProgram); i >= 0 {
			site = frames[i]
		}
		then(f, callSite(site))
	}
}

// callSite is a return address in the program.
type callSite uintptr

func (s callSite) Key() uintptr { return uintptr(s) }

// String names the call instruction, which lies just before the return address.
func (s callSite) String() string {
	return linker.Containing(linker.Modules(), uintptr(s)).Describe(uintptr(s) - 1)
}
