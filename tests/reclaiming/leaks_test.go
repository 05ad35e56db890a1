package reclaiming_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const leakCases = "reclaim_leaks.c"

// A style is a case of leakCases, and when the driver runs its commands.
type style struct{ name, completion string }

var plainLaunches = style{"launches", "enqueue"}

var otherStyles = []style{
	{"launches", "flush"}, {"launches", "finish"}, {"blocking_reads", "finish"}, {"callbacks", "enqueue"},
	{"threads", "enqueue"}, {"threads", "finish"},
}

func requireOutOfResources(t *testing.T, result rig.Result) {
	t.Helper()
	if result.Status != 1 || !strings.Contains(result.Stderr, "is -5, want 0") {
		t.Fatalf("want CL_OUT_OF_RESOURCES; got %s", result)
	}
}

func outlastTheDriver(t *testing.T, count int, styles ...style) {
	for _, style := range styles {
		for _, buffers := range []int{65_000, 200} {
			if buffers > count {
				continue
			}
			t.Run(fmt.Sprintf("%s/%s/%d", style.name, style.completion, buffers), func(t *testing.T) {
				program := rig.Program(t, leakCases)
				bare := rig.OnDriver(t, room(buffers), "COMPLETE="+style.completion).With(leaks(count))
				requireOutOfResources(t, bare.Run(t, program, style.name))
				if result := bare.Proxied().With(rig.Patient).Succeed(t, program, style.name); count >= enoughToWarn {
					rig.ExpectOneLine(t, result, "events were never released")
				} else {
					rig.ExpectEqual(t, "the log", result.Log(), nil)
				}
			})
		}
	}
}

func TestLeakingLaunchesOutlastTheDriver(t *testing.T) {
	outlastTheDriver(t, underWine(enoughToWarn, 1_000_000), plainLaunches)
}

func TestOtherLeaksOutlastTheDriver(t *testing.T) {
	outlastTheDriver(t, underWine(2000, 200_000), otherStyles...)
}

func TestObservingReclaimsNothing(t *testing.T) {
	program := rig.Program(t, leakCases)
	requireOutOfResources(t, rig.PatientOnDriver(t, room(200)).With(observe, leaks(201)).Run(t, program, "launches"))
	_, record := recorded(t, rig.PatientOnDriver(t).With(observe, leaks(enoughToAge)), leakCases, "launches")
	rig.ExpectEqual(t, "events released", released(record, "event"), nil)
}

func TestOneLineNamesTheSiteThatLeaks(t *testing.T) {
	program := rig.Program(t, leakCases)
	result := rig.PatientOnDriver(t).With(leaks(underWine(enoughToWarn, 400_000))).Succeed(t, program, "launches")
	rig.ExpectOneLine(t, result, "clEnqueueNDRangeKernel", "the proxy is reclaiming them", rig.Native(program)+"+0x")

	address := regexp.MustCompile(`\+(0x[0-9a-f]+)`).FindStringSubmatch(result.Stderr)[1]
	offset, err := strconv.ParseUint(address, 0, 64)
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(rig.Path("tests", "programs", leakCases))
	if err != nil {
		t.Fatal(err)
	}
	above, _, _ := strings.Cut(string(source), "the leaking site")
	want := fmt.Sprintf("%s:%d", leakCases, strings.Count(above, "\n")+1)
	if place := rig.SourceLine(t, program, offset); !strings.HasSuffix(place, want) {
		t.Errorf("the site is %s, want %s", place, want)
	}
}

func TestKeepingSomeThousandEventsPrintsNothing(t *testing.T) {
	result := rig.PatientOnDriver(t).With(leaks(9000)).Run(t, rig.Program(t, leakCases), "launches")
	rig.ExpectEqual(t, "result", result, rig.Result{})
}
