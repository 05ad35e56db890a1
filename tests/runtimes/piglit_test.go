package runtimes_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

var piglitVerdict = regexp.MustCompile(`(?m)^PIGLIT: .*$`)

func TestPiglitGivesTheSameVerdicts(t *testing.T) {
	bare := rig.On(rig.PoCL)
	for _, pattern := range []string{"cl-api-*", "cl-custom-*"} {
		programs, err := filepath.Glob("/usr/lib/*/piglit/bin/" + pattern)
		if err != nil || len(programs) == 0 {
			t.Fatalf("piglit's %s are not installed: %v", pattern, err)
		}
		for _, program := range programs {
			t.Run(filepath.Base(program), func(t *testing.T) {
				t.Parallel()
				want, got := bare.Run(t, program), bare.Proxied().Run(t, program)
				wantSame(t, piglitVerdict.FindAllString(want.Stdout, -1), piglitVerdict.FindAllString(got.Stdout, -1))
				if want.Status != got.Status || want.Signal != got.Signal {
					t.Errorf("bare: %s\nproxied: %s", want, got)
				}
			})
		}
	}
}
