// Package bench_test times the proxy, and prints lines for benchstat. `make bench` runs it.
package bench_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

var (
	rounds    = flag.Int("rounds", 10, "how often to measure each figure")
	peerLayer = flag.String("layer", "", "an OpenCL layer to time as well")
)

func TestMain(m *testing.M) { rig.Main(m) }

type figure struct {
	name  string
	value float64
	unit  string
}

// A contender is one way to get a set of figures.
type contender struct {
	name    string
	measure func() []figure
}

// A bench is one run of a benchmark: in earnest, or on tiny inputs to see that it still works.
type bench struct {
	testing.TB
	out    io.Writer
	rounds int
	tiny   bool
}

// size gives the full size of an input, or the tiny one.
func (b bench) size(full, tiny int) int {
	if b.tiny {
		return tiny
	}
	return full
}

// compare has the contenders take turns, so that a change in the machine's load falls on all. If the first is named
// bare, the others also get a figure for what they add to it.
func (b bench) compare(title string, size any, contenders ...contender) {
	fmt.Fprintf(b.out, "benchmark: %s\n", title)
	for range b.rounds {
		var bare []figure
		for _, c := range contenders {
			figures := c.measure()
			for i, f := range figures {
				fmt.Fprintf(b.out, "Benchmark%s/size=%v/with=%s 1 %g %s", strings.ToUpper(f.name[:1])+f.name[1:], size, c.name, f.value, f.unit)
				if bare != nil {
					fmt.Fprintf(b.out, " %g added-%s", f.value-bare[i].value, f.unit)
				}
				fmt.Fprintln(b.out)
			}
			if c.name == "bare" {
				bare = figures
			}
		}
	}
}

// A mode is a way to run a program.
type mode struct {
	name  string
	setup rig.Setup
}

// modes has "installed" for the proxy as `oclproxy install` leaves it.
func (b bench) modes(bare rig.Setup, names ...string) (chosen []mode) {
	proxy := rig.Product(b, rig.ProxyFile)
	// With the usual deadline, a slow teardown would be cut short and look fast.
	patient := bare.With("OCL_PROXY_DEADLINE=10m")
	installed := patient.With("OCL_ICD_VENDORS="+proxy, "OCL_PROXY_VENDORS="+bare.Runtimes[0].Library)
	all := map[string]rig.Setup{
		"bare": bare, "installed": installed, "run": patient.Proxied(), "layer": patient.With("OPENCL_LAYERS=" + proxy),
		"strict": installed.With("OCL_PROXY_STRICT=1"), "peer": bare.With("OPENCL_LAYERS=" + *peerLayer),
	}
	for _, name := range names {
		if name == "peer" && *peerLayer == "" {
			continue
		}
		// The loader would skip a missing layer in silence.
		if _, err := os.Stat(*peerLayer); name == "peer" && err != nil {
			b.Fatal(err)
		}
		chosen = append(chosen, mode{name, all[name]})
	}
	return chosen
}

// running gives a contender for each mode, whose figures are those that a program of tests/programs prints.
func (b bench) running(modes []mode, source string, args ...any) (contenders []contender) {
	program := rig.Program(b, source, "-O2")
	for _, m := range modes {
		contenders = append(contenders, contender{m.name, func() []figure {
			result := m.setup.Run(b, program, strings.Fields(fmt.Sprintln(args...))...)
			ended := time.Now()
			if leaked := m.name == "strict" && result.Status == 23; result.Status != 0 && !leaked {
				b.Fatalf("%s, %s: %s", source, m.name, result)
			}
			return b.parse(result.Stdout, ended)
		}})
	}
	return contenders
}

func (b bench) parse(output string, ended time.Time) (figures []figure) {
	for line := range strings.Lines(output) {
		var f figure
		if _, err := fmt.Sscan(line, &f.name, &f.value, &f.unit); err != nil {
			b.Fatalf("%q: %v", line, err)
		}
		if f.unit == "until-exit" {
			f.value, f.unit = float64(ended.UnixNano())-f.value, "ns"
		}
		figures = append(figures, f)
	}
	return figures
}

func timed(name string, times int, do func()) figure {
	start := time.Now()
	for range times {
		do()
	}
	return figure{name, float64(time.Since(start)) / float64(times), "ns"}
}

var benchmarks = map[string]func(bench){
	"Calls": calls, "Launches": launches, "Footprint": footprint, "Events": events, "Features": features,
	"Module": module, "Commands": commands,
}

func BenchmarkProxy(b *testing.B) {
	for name, run := range benchmarks {
		b.Run(name, func(b *testing.B) { run(bench{b, os.Stdout, *rounds, false}) })
	}
}

func TestEachBenchmarkPrintsFigures(t *testing.T) {
	for name, run := range benchmarks {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			run(bench{t, &out, 1, true})
			if !strings.Contains(out.String(), " ns") {
				t.Errorf("want a time among:\n%s", &out)
			}
		})
	}
}
