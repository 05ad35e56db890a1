package reclaiming_test

import (
	"fmt"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// expectSameLines shows only the first difference, since these lists are long.
func expectSameLines(t *testing.T, want, got []string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Fatalf("line %d is %q, want %q, after %q", i+1, got[i], want[i], want[max(0, i-3):i])
		}
	}
	rig.ExpectEqual(t, "lines", len(got), len(want))
}

func compareAnswers(t *testing.T, seeds int) {
	program := rig.Program(t, "reclaim_random.c")
	setups := map[string]rig.Setup{
		"driver":      rig.OnDriver(t).With("SCRIPTED=1"),
		"slow driver": rig.OnDriver(t, "COMPLETE=finish").With("SCRIPTED=1"),
	}
	if !rig.Windows {
		setups["pocl"] = rig.On(rig.PoCL).With("SCRIPTED=0")
	}
	for name, bare := range setups {
		for seed := range seeds {
			t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) {
				setup := bare.Proxied().With(rig.Patient, "STEPS=2000", fmt.Sprint("SEED=", seed))
				off, on := setup.With(observe).Succeed(t, program), setup.With(atOnce).Succeed(t, program)
				rig.ExpectEqual(t, "standard error, observing", off.Stderr, "reclaimed: 0\n")
				rig.ExpectEqual(t, "standard error, reclaiming", on.Stderr, "reclaimed: 1\n")
				expectSameLines(t, strings.Split(off.Stdout, "\n"), strings.Split(on.Stdout, "\n"))
			})
		}
	}
}

func TestReclaimingChangesNoAnswer(t *testing.T) { compareAnswers(t, 2) }
