package cl_test

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"oclproxy.example/oclproxy/cl"
	"oclproxy.example/oclproxy/cl/clprom"
	"oclproxy.example/oclproxy/cl/cltest"
)

type lines chan string

func (l lines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

// A site is logged once in a process, so the line is kept for a repeated test.
var (
	log       = make(lines, 1)
	firstLine = sync.OnceValue(func() string { return <-log })
)

func TestTheGarbageCollectorClosesAndLogs(t *testing.T) {
	cl.SetLogger(slog.New(slog.NewTextHandler(log, nil)))
	defer cl.SetLogger(nil)
	before := cl.ReadStats().Collected
	for range 10 {
		lost := must(cl.NewContext(firstDevice()))
		for range 20 {
			ints(lost, 1)
		}
	}
	eventually(func() bool { return cl.ReadStats().Live["context"] == 0 })
	expect(t, cl.ReadStats().Collected-before, 10*(1+20))
	expectText(t, firstLine(), "level=WARN", "never closed", "_test.go:")
}

func TestTheGarbageCollectorLeavesScopesAndMappingsAlone(t *testing.T) {
	gpu, q := open(t)
	scope := gpu.Scope()
	ints(scope, 1).SetLabel("in a scope")
	data := must(ints(gpu, 5).Map(background, q, cl.MapRead, 0, 1)).Data()
	before := cl.ReadStats().Collected
	runtime.GC()
	runtime.GC()
	expectText(t, scope.Leaks().Error(), "in a scope")
	expect(t, data, []int32{5})
	expect(t, cl.ReadStats().Collected, before)
}

func TestTheProfileHasOpenObjects(t *testing.T) {
	gpu, _ := open(t)
	profile := pprof.Lookup(cl.ProfileName)
	before, b := profile.Count(), ints(gpu, 1)
	var text strings.Builder
	check(profile.WriteTo(&text, 1))
	expectText(t, text.String(), "cl_test.ints", t.Name())
	check(b.Close())
	expect(t, profile.Count(), before)
}

func TestPrometheusCollector(t *testing.T) {
	gpu, q := open(t)
	check(q.Close())
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(clprom.Collector{})
	gather := func() map[string]float64 {
		values := map[string]float64{}
		for _, family := range must(registry.Gather()) {
			for _, m := range family.Metric {
				name := family.GetName()
				for _, label := range m.Label {
					name += " " + label.GetValue()
				}
				values[name] = m.GetGauge().GetValue() + m.GetCounter().GetValue()
			}
		}
		return values
	}
	before := gather()
	sampler := must(gpu.NewSampler(false, cl.Clamp, cl.Nearest))
	defer sampler.Close()
	expectError(t, q.Flush(), cl.ErrClosed)
	after := gather()
	for _, name := range []string{"opencl_objects sampler", "opencl_refused_total"} {
		expect(t, after[name]-before[name], 1)
	}
}

// spy takes a test's failures for itself.
type spy struct {
	*testing.T
	failures string
}

func (s *spy) Error(args ...any) { s.failures += fmt.Sprint(args...) }

func TestCltestFailsOnlyTheTestThatLeaks(t *testing.T) {
	shared := cltest.Context(t)
	for i := range 6 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			s, leaks := &spy{T: t}, i%2 == 0
			t.Cleanup(func() { expect(t, strings.Contains(s.failures, "observe_test.go:"), leaks) })
			if b := ints(cltest.Scope(s, shared), 1); !leaks {
				check(b.Close())
			}
		})
	}
}
