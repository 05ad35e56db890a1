package main

import (
	"time"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// noteCreation chooses the objects whose call sites are worth a stack trace.
func (t *thread) noteCreation(h registry.Handle) {
	if t.untilSample--; t.untilSample <= 0 {
		t.untilSample, t.sampled = report.NextSample(), h
	}
}

func (t *thread) hasChores() bool {
	return t.sampled != 0 || t.caller.Overdue() || proxy.Settings.ReclaimAtOnce
}

// doChores comes just before a call returns to the program.
func (t *thread) doChores(c *api.Call) {
	switch inCallback := t.caller.Depth() > 1 || c.Function == 0; {
	case proxy.Settings.Observe || edge.Gate.Load() != api.GateOpen:
	case inCallback && t.caller.Overdue():
		t.caller.TakeNoOld()
		proxy.InBackground(proxy.Reclaimer.Old)
	case inCallback:
	case proxy.Settings.ReclaimAtOnce:
		proxy.Reclaimer.All(t.caller)
	case t.caller.Overdue():
		proxy.Reclaimer.Old(t.caller)
	}
	if t.sampled == 0 {
		return
	}
	sampled, result := t.sampled, c.Result
	t.sampled = 0
	t.push(c).locate(func(f *frame, site callSite) {
		if o, err := f.hold(uintptr(sampled), registry.AnyKind); err == nil {
			proxy.Growth.Sample(proxy.Registry.Describe(o), site)
		}
		f.conclude(result)
	})
}

// within gives a result that comes in time, or false.
func within(limit time.Duration, result <-chan bool) bool {
	select {
	case value := <-result:
		return value
	case <-time.After(limit):
		return false
	}
}
