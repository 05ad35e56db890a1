package main

import (
	"time"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// noteCreation chooses the objects whose stacks are worth a trace: all of them in strict mode, and otherwise a sample.
func (t *thread) noteCreation(h registry.Handle) {
	if t.untilSample--; t.untilSample > 0 {
		return
	}
	if t.traced = append(t.traced, h); !proxy.Settings.Strict {
		t.untilSample, t.sampled = report.NextSample(), h
	}
}

func (t *thread) hasChores() bool {
	return len(t.traced) > 0 || t.caller.Overdue() || proxy.Settings.ReclaimAtOnce
}

// doChores comes just before a call returns to the program.
func (t *thread) doChores(c *api.Call) {
	if len(t.traced) > 0 {
		f := t.push(c)
		f.outcome = c.Result
		f.trace((*frame).noteBirthplace)
		return
	}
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
}

func (f *frame) noteBirthplace() {
	t := f.thread
	for _, h := range t.traced {
		if o, err := f.hold(uintptr(h), registry.AnyKind); err == nil {
			if o.SetMade(f.stack); h == t.sampled {
				proxy.Growth.Sample(proxy.Registry.Describe(o), proxy.Recorder.Stacks.Site(f.stack))
			}
		}
	}
	t.traced = t.traced[:0]
	f.conclude(f.outcome)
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
