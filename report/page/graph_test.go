package page

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"oclproxy.example/oclproxy/report"
)

// A stored report can have any edges: cycles, and ones that lead nowhere.
func TestAnyGraphIsDrawnSmallWholeAndWithoutOverlap(t *testing.T) {
	kinds := []string{"context", "queue", "buffer", "event"}
	rapid.Check(t, func(t *rapid.T) {
		var r report.Report
		sites := rapid.IntRange(1, 300).Draw(t, "sites")
		ids := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, sites), func(i int) string { return fmt.Sprint(i) }), 0, 3)
		for i := range sites {
			r.Sites = append(r.Sites, report.Group{
				ID: fmt.Sprint(i), Count: 2, Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Holds: ids.Draw(t, "holds"),
			})
		}
		g, objects, taken := newGraph(&r), 0, map[[2]int]bool{}
		for _, b := range g.Boxes {
			if taken[[2]int{b.X, b.Y}] || b.X < 0 || b.X+boxWidth > g.Width || b.Y+boxHeight > g.Height {
				t.Fatalf("site %s at %d,%d is on another box or outside the picture", b.ID, b.X, b.Y)
			}
			taken[[2]int{b.X, b.Y}], objects = true, objects+b.Count
		}
		if len(g.Boxes) > mostBoxes+len(kinds) || objects != 2*sites {
			t.Fatalf("%d boxes show %d of %d objects", len(g.Boxes), objects, 2*sites)
		}
	})
}
