package report_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// place is a call site, known by the length of its name.
type place string

func (p place) Key() uintptr   { return uintptr(len(p)) }
func (p place) String() string { return string(p) }

// maker makes objects and samples them, as the proxy does.
type maker struct {
	growth report.Growth
	lines  []string
	// Handles count up, and those up to released are dead.
	made, released registry.Handle
}

func newMaker(reclaiming bool) *maker {
	m := new(maker)
	m.growth.Log = report.NewLog(func(line string) { m.lines = append(m.lines, line) })
	m.growth.Owned, m.growth.Reclaiming = func(h registry.Handle) bool { return h > m.released }, reclaiming
	return m
}

var (
	events  = registry.Description{Kind: registry.Event, MadeBy: opencl.EnqueueNDRangeKernel}
	kernels = registry.Description{Kind: registry.Kernel, MadeBy: opencl.CreateKernel}
)

const meanSample = 1024

func (m *maker) make(count int, like registry.Description, at place) {
	for range count / meanSample {
		m.made++
		like.Handle = m.made
		m.growth.Sample(like, at)
	}
}

// expect takes a part of each line that has been logged since it was last called.
func (m *maker) expect(t *testing.T, parts ...string) {
	t.Helper()
	if len(m.lines) != len(parts) {
		t.Fatalf("logged %q, want %q", m.lines, parts)
	}
	for i, part := range parts {
		if !strings.Contains(m.lines[i], part) {
			t.Errorf("%q lacks %q", m.lines[i], part)
		}
	}
	m.lines = nil
}

func TestSamplesVaryAroundTheirMean(t *testing.T) {
	const draws = 1 << 20
	sum, seen := 0, map[int]bool{}
	for range draws {
		gap := report.NextSample()
		sum, seen[gap] = sum+gap, true
	}
	if mean := sum / draws; mean < meanSample-10 || mean > meanSample+10 || len(seen) < meanSample || seen[0] {
		t.Errorf("%d different gaps, with a mean of %d", len(seen), mean)
	}
}

func TestEachSiteThatLeaksEventsIsNamedOnce(t *testing.T) {
	m := newMaker(true)
	m.make(90_000, events, "here")
	m.make(90_000, events, "elsewhere")
	m.expect(t)
	m.make(1_000_000, events, "here")
	m.expect(t, "clEnqueueNDRangeKernel: about 100000 events were never released; the proxy is reclaiming them; called from here")
	m.make(20_000, events, "elsewhere")
	m.expect(t, "called from elsewhere")
}

func TestEventsAreNotSaidToBeReclaimedWhenTheyAreNot(t *testing.T) {
	m := newMaker(false)
	m.make(110_000, events, "here")
	m.expect(t, "keep piling up")
}

func TestReleasedObjectsAreNoLeak(t *testing.T) {
	m := newMaker(true)
	for range 100 {
		m.make(90_000, events, "here")
		m.released = m.made
	}
	m.expect(t)
}

func TestOtherObjectsAreNamedAfterAMinuteOfGrowth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMaker(true)
		m.make(200_000, kernels, "here")
		time.Sleep(time.Minute - time.Second)
		m.make(200_000, kernels, "here")
		m.expect(t)
		time.Sleep(time.Second)
		m.make(2_000_000, kernels, "here")
		m.expect(t, "objects of kind kernel were never released, and keep piling up; called from here")
	})
}

func TestALargeSetThatIsKeptUpIsNoLeak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMaker(true)
		m.make(500_000, kernels, "here")
		for range 1000 {
			time.Sleep(time.Second)
			m.released++
			m.make(meanSample, kernels, "here")
		}
		m.expect(t)
	})
}

func TestTheMinuteStartsAgainOnceThePileHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMaker(true)
		for range 5 {
			m.make(300_000, kernels, "here")
			m.released = m.made
			time.Sleep(time.Hour)
		}
		m.expect(t)
	})
}
