package main

import (
	"math"
	"math/rand/v2"
	"time"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// sampler chooses the new objects whose stacks are worth a trace.
type sampler struct {
	// traced has those that wait for theirs. Of these, sampled is the one that Growth is told of.
	traced  []registry.Handle
	sampled registry.Handle

	untilSample, untilTrace int
	period                  float64
	lastTrace               time.Time
	epoch                   uint16 // of the last trace
}

// For inspection, a thread traces every object while that is cheap, and otherwise about one in this time.
const (
	tracePace     = time.Millisecond
	longestPeriod = 1024
)

func newSampler() sampler {
	s := sampler{untilSample: report.NextSample()}
	if !proxy.Settings.Strict && !proxy.Settings.Inspect {
		s.untilTrace = math.MaxInt
	}
	return s
}

// mayPass reports whether the next new object is sure not to be chosen, so that pass can stand for noteCreation.
func (s *sampler) mayPass() bool {
	return s.untilSample > 1 && s.untilTrace > 1 && s.epoch == proxy.Registry.Epoch()
}

func (s *sampler) pass() { s.untilSample, s.untilTrace = s.untilSample-1, s.untilTrace-1 }

func (s *sampler) noteCreation(h registry.Handle) {
	// After a burst, a slow leak would take hours to reach the next trace.
	if epoch := proxy.Registry.Epoch(); epoch != s.epoch {
		s.epoch, s.untilTrace = epoch, 0
	}
	if s.pass(); s.untilSample <= 0 || s.untilTrace <= 0 {
		s.choose(h)
	}
}

func (s *sampler) choose(h registry.Handle) {
	s.traced = append(s.traced, h)
	if s.untilSample <= 0 && !proxy.Settings.Strict {
		s.untilSample, s.sampled = report.NextSample(), h
	}
	if s.untilTrace <= 0 && !proxy.Settings.Strict {
		// It follows the rate slowly, so that a burst of a few dozen objects is traced whole.
		s.period *= min(1.02, float64(tracePace)/float64(time.Since(s.lastTrace)+1))
		s.period, s.lastTrace = min(max(s.period, 1), longestPeriod), time.Now()
		s.untilTrace = 1 + rand.IntN(2*int(s.period)-1)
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
	switch inCallback := t.caller.Depth() > 1 || c.Function == api.NoFunction; {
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
	if proxy.Settings.Inspect {
		proxy.Recorder.NoteTrace(f.stack, int(max(1, t.period))-1)
	}
	t.traced = t.traced[:0]
	f.conclude(f.outcome)
}
