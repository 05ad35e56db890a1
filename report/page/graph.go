package page

import (
	"fmt"
	"slices"

	"oclproxy.example/oclproxy/report"
)

// The box's size is also in the template.
const (
	boxWidth, boxHeight    = 236, 46
	columnWidth, rowHeight = boxWidth + 48, boxHeight + 10
	// mostBoxes is how many sites can have a box of their own. The rest share one for each kind.
	mostBoxes = 16
)

// A graph has parents on the left, and what keeps them alive on the right.
type graph struct {
	Width, Height int
	Boxes         []*box
	// Edges are SVG paths.
	Edges []string
}

type box struct {
	// Group is the first site, with the counts of them all.
	report.Group
	Sites  int
	Leaked bool
	X, Y   int

	parents, children []*box
	placed            bool
}

func newGraph(r *report.Report) graph {
	g := graph{Boxes: boxes(r)}
	for _, b := range g.Boxes {
		b.place()
	}
	for _, b := range g.Boxes {
		if b.X == 0 {
			g.stack(b)
		}
	}
	for _, b := range g.Boxes {
		g.Width = max(g.Width, b.X+boxWidth)
		for _, parent := range b.parents {
			// An edge that a longer path implies would only run behind other boxes.
			if !slices.ContainsFunc(b.parents, func(other *box) bool { return slices.Contains(other.parents, parent) }) {
				x, bend := parent.X+boxWidth, (columnWidth-boxWidth)/2
				g.Edges = append(g.Edges, fmt.Sprintf("M%d %[2]dC%[3]d %[2]d %[4]d %[5]d %[6]d %[5]d",
					b.X, b.Y+boxHeight/2, b.X-bend, x+bend, parent.Y+boxHeight/2, x))
			}
		}
	}
	return g
}

func boxes(r *report.Report) (all []*box) {
	leaked := map[string]bool{}
	for _, f := range r.Findings {
		leaked[f.Objects.ID] = leaked[f.Objects.ID] || f.Kind == report.Leak
	}
	alone := largestWithParents(r.Sites)
	bySite, shared := map[string]*box{}, map[string]*box{}
	for _, site := range r.Sites {
		b := shared[site.Kind]
		if b == nil || alone[site.ID] {
			b = &box{Group: site}
			all = append(all, b)
		} else {
			b.Count, b.Bytes = b.Count+site.Count, b.Bytes+site.Bytes
		}
		if !alone[site.ID] {
			shared[site.Kind] = b
		}
		b.Sites++
		b.Leaked = b.Leaked || leaked[site.ID]
		bySite[site.ID] = b
	}
	for _, site := range r.Sites {
		for _, id := range site.Holds {
			if b, parent := bySite[site.ID], bySite[id]; parent != nil && parent != b && !slices.Contains(b.parents, parent) {
				b.parents = append(b.parents, parent)
			}
		}
	}
	return all
}

// largestWithParents chooses the sites that get a box of their own.
func largestWithParents(sites []report.Group) map[string]bool {
	chosen, byID := map[string]bool{}, sitesByID(sites)
	var choose func(id string)
	choose = func(id string) {
		if site, known := byID[id]; known && !chosen[id] && len(chosen) < mostBoxes {
			chosen[id] = true
			for _, parent := range site.Holds {
				choose(parent)
			}
		}
	}
	for _, site := range sites {
		choose(site.ID)
	}
	return chosen
}

func sitesByID(sites []report.Group) map[string]report.Group {
	byID := map[string]report.Group{}
	for _, site := range sites {
		byID[site.ID] = site
	}
	return byID
}

// place puts a box to the right of its parents, as the child of the rightmost. Folding can make cycles, which it cuts.
func (b *box) place() {
	if b.placed {
		return
	}
	parents := b.parents
	b.placed, b.parents, b.X = true, nil, -1
	var nearest *box
	for _, parent := range parents {
		if parent.place(); parent.X >= 0 {
			b.parents = append(b.parents, parent)
			if nearest == nil || parent.X > nearest.X {
				nearest = parent
			}
		}
	}
	if b.X = 0; nearest != nil {
		b.X, nearest.children = nearest.X+columnWidth, append(nearest.children, b)
	}
}

// stack gives a box the next free row, which its first child shares.
func (g *graph) stack(b *box) {
	b.Y = g.Height
	for _, child := range b.children {
		g.stack(child)
	}
	g.Height = max(g.Height, b.Y+rowHeight)
}
