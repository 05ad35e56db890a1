package api

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// The table is part of the source, so a panic is how a bad line is refused.
func parseOrRefuse(text string) (functions []Function) {
	defer func() { _ = recover() }()
	return mustParse(text)
}

func FuzzTable(f *testing.F) {
	f.Add("[dispatch]\n# a note\nclCreateA context count []device errcode -> program +loads\n")
	f.Add("[cl_khr_b]\nclEnqueueB queue _@0.9.5 mem waits new_event\n")
	f.Fuzz(func(t *testing.T, text string) {
		functions := parseOrRefuse(text)
		for i, fn := range functions {
			if int(fn.ID) != i || !strings.Contains(text, fn.Name) || fn.ReturnsStatus && fn.Makes != 0 {
				t.Errorf("function %d is %+v", i, fn)
			}
			for role := range roles {
				want := slices.IndexFunc(fn.Params, func(p Param) bool { return p.Role == role })
				if want < math.MaxInt8 && fn.Find(role) != want {
					t.Errorf("%s has role %d at %d, not %d", fn.Name, role, want, fn.Find(role))
				}
			}
			// The core takes the next entry for a newer runtime.
			if fn.Until != 0 && (functions[i+1].Name != fn.Name || functions[i+1].Until != 0) {
				t.Errorf("the old %s is followed by %+v", fn.Name, functions[i+1])
			}
		}
	})
}
