package stress_test

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// An answer is what one probe of stress_probes.c printed. Its text is empty if the probe ended the process.
type answer struct{ probe, text string }

var probeLine = regexp.MustCompile(`(?m)^(\d+) (cl[^:]+): ((?:result|status) .*)?`)

// Runtimes differ in whether a query that fails sets size_ret. A record, which answers without them, never does.
var sizeAfterError = regexp.MustCompile(`^(status -.*), size_ret \w+`)

// runProbes starts the program again after each probe that ends it, and adds that probe to those to skip.
func runProbes(t *testing.T, setup rig.Setup, want string, skipped []string) (map[int]answer, []string) {
	program, answers := rig.Program(t, "stress_probes.c"), map[int]answer{}
	for next := 0; ; {
		result := setup.Run(t, program, append([]string{strconv.Itoa(next)}, skipped...)...)
		lines := probeLine.FindAllStringSubmatch(result.Stdout, -1)
		if len(lines) == 0 || !strings.HasPrefix(result.Stdout, want+"\n") {
			t.Fatalf("want a %s run from probe %d on, got %s", want, next, result)
		}
		for _, line := range lines {
			number, _ := strconv.Atoi(line[1])
			answers[number], next = answer{line[2], line[3]}, number+1
		}
		rig.ExpectEqual(t, "logged besides refusals", complaints(result), nil)
		switch {
		case answers[next-1].text == "":
			skipped = append(slices.Clip(skipped), strconv.Itoa(next-1))
		case result.Status == 0:
			return answers, skipped
		}
	}
}

func TestOddArgumentsGetTheRuntimesAnswer(t *testing.T) {
	t.Parallel()
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		t.Parallel()
		want, fatal := runProbes(t, bare, "bare", nil)
		maps.DeleteFunc(want, func(_ int, a answer) bool { return a.text == "" })
		t.Logf("%d probes have an answer, and %d end the process without the proxy", len(want), len(fatal))
		if 10*len(fatal) > len(want) {
			t.Fatal("too few probes have an answer")
		}
		for mode, setup := range map[string]rig.Setup{
			"icd":              bare.Proxied(),
			"reclaimed events": bare.Proxied().With(reclaimAtOnce),
			"layer":            bare.With("OPENCL_LAYERS=" + rig.Product(t, rig.ProxyFile)),
		} {
			t.Run(mode, func(t *testing.T) {
				got, _ := runProbes(t, setup, "proxied", fatal)
				for _, number := range slices.Sorted(maps.Keys(want)) {
					probe, got, want := want[number].probe, got[number].text, want[number].text
					if slices.Contains(setup.Env, reclaimAtOnce) {
						got, want = sizeAfterError.ReplaceAllString(got, "$1"), sizeAfterError.ReplaceAllString(want, "$1")
					}
					if got != want {
						t.Errorf("probe %d, %s: got %q, want %q", number, probe, got, want)
					}
				}
			})
		}
	})
}
