package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// MostLabels is how many labels a Group keeps.
const MostLabels = 5

type birthplace struct {
	kind   registry.Kind
	madeBy opencl.Function
	made   registry.Stack
}

func birthplaceOf(d *registry.Description) birthplace {
	if d.Kind == registry.Records {
		return birthplace{registry.Event, d.MadeBy, d.Made}
	}
	return birthplace{d.Kind, d.MadeBy, d.Made}
}

// tally adds up the objects from one birthplace.
type tally struct {
	birthplace
	count     int
	bytes     uint64
	labels    []string
	history   []registry.Counting
	holds     []birthplace
	keeps     fold
	oldest    uint16
	estimated bool
}

// fold has tallies in the order in which they were first met.
type fold struct {
	tallies []*tally
	byPlace map[birthplace]*tally
}

func (f *fold) at(place birthplace) *tally {
	if f.byPlace == nil {
		f.byPlace = map[birthplace]*tally{}
	}
	if f.byPlace[place] == nil {
		f.byPlace[place] = &tally{birthplace: place}
		f.tallies = append(f.tallies, f.byPlace[place])
	}
	return f.byPlace[place]
}

func (f *fold) add(node *registry.Node) *tally {
	t := f.at(birthplaceOf(&node.Description))
	if t.count == 0 || node.Epoch < t.oldest {
		t.oldest = node.Epoch
	}
	if t.bytes += node.Size; node.Kind == registry.Records {
		t.count += node.Records
	} else {
		t.count++
	}
	if node.Label != "" && len(t.labels) < MostLabels && !slices.Contains(t.labels, node.Label) {
		t.labels = append(t.labels, node.Label)
	}
	for _, counting := range node.History {
		t.history = registry.AddCounting(t.history, counting)
	}
	return t
}

// graph finds the parents of a snapshot's nodes.
type graph map[registry.Handle]*registry.Node

func newGraph(nodes []registry.Node) graph {
	g := graph{}
	for i := range nodes {
		g[nodes[i].Parent] = nil
		for _, other := range nodes[i].Others {
			g[other] = nil
		}
	}
	for i := range nodes {
		if _, isParent := g[nodes[i].Handle]; isParent {
			g[nodes[i].Handle] = &nodes[i]
		}
	}
	return g
}

// eachParent looks through the node that stands between a revived event and its queue.
func (g graph) eachParent(node *registry.Node, visit func(*registry.Node)) {
	if parent := g[node.Parent]; parent != nil && parent.Kind == registry.Records {
		g.eachParent(parent, visit)
	} else if parent != nil {
		visit(parent)
	}
	for _, other := range node.Others {
		if g[other] != nil {
			visit(g[other])
		}
	}
}

// foldSites gives every node's birthplace, and the edges between those.
func foldSites(nodes []registry.Node, g graph) (sites fold) {
	for i := range nodes {
		t := sites.add(&nodes[i])
		g.eachParent(&nodes[i], func(parent *registry.Node) {
			if place := birthplaceOf(&parent.Description); !slices.Contains(t.holds, place) {
				t.holds = append(t.holds, place)
			}
		})
	}
	return sites
}

// foldLeaks gives the nodes that the program still owns, each with the released ones that only it keeps alive. A node
// that several leaks keep is shown under the first.
func foldLeaks(nodes []registry.Node, g graph) (leaks fold) {
	shown := map[*registry.Node]bool{}
	var pending []*registry.Node
	for i := range nodes {
		leaked := &nodes[i]
		if leaked.Count == 0 || leaked.Kind == registry.Mapping || leaked.Kind == registry.Command ||
			leaked.Traits&registry.Placeholder != 0 {
			continue
		}
		t := leaks.add(leaked)
		for pending = append(pending, leaked); len(pending) > 0; {
			child := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			g.eachParent(child, func(parent *registry.Node) {
				if parent.Count == 0 && !shown[parent] {
					shown[parent], pending = true, append(pending, parent)
					t.keeps.add(parent)
				}
			})
		}
	}
	return leaks
}

// LargestFirst orders groups by bytes, then by count, and then in a way that is the same in every run.
func LargestFirst(a, b Group) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID))
}

// SortFindings puts the faults first, in the order that they have, and then each other kind, largest first.
func SortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Kind == Fault && b.Kind == Fault {
			return 0
		}
		// A kind from a later release comes last.
		rank := func(f Finding) uint { return uint(slices.Index(findingKinds, f.Kind)) }
		return cmp.Or(cmp.Compare(rank(a), rank(b)), LargestFirst(a.Objects, b.Objects))
	})
}

func (s *Stacks) id(place birthplace) string {
	sum := sha256.Sum256(fmt.Append(nil, place.kind, place.madeBy, s.Named(place.made)))
	return fmt.Sprintf("%x", sum[:8])
}

func (s *Stacks) group(t *tally) Group {
	g := Group{
		ID: s.id(t.birthplace), Kind: t.kind.String(), MadeBy: t.madeBy.String(), Made: s.Named(t.made),
		Count: t.count, Bytes: t.bytes, Labels: t.labels, Estimated: t.estimated,
	}
	for _, place := range t.holds {
		g.Holds = append(g.Holds, s.id(place))
	}
	return g
}

// groups merges the tallies whose stacks turn out to have the same lines, as an unrolled loop's do.
func (s *Stacks) groups(f *fold) (groups []Group) {
	for _, t := range s.distinct(f) {
		groups = append(groups, s.group(t))
	}
	slices.SortFunc(groups, LargestFirst)
	return groups
}

func (s *Stacks) distinct(f *fold) (tallies []*tally) {
	byID := map[string]*tally{}
	for _, t := range f.tallies {
		id := s.id(t.birthplace)
		if byID[id] == nil {
			byID[id] = &tally{birthplace: t.birthplace}
			tallies = append(tallies, byID[id])
		}
		byID[id].absorb(t)
	}
	return slices.DeleteFunc(tallies, func(t *tally) bool { return t.count == 0 })
}

func (t *tally) absorb(other *tally) {
	if t.estimated = t.estimated || other.estimated; t.count == 0 || other.oldest < t.oldest {
		t.oldest = other.oldest
	}
	t.count, t.bytes = t.count+other.count, t.bytes+other.bytes
	t.labels, t.holds = union(t.labels, other.labels), union(t.holds, other.holds)
	t.labels = t.labels[:min(len(t.labels), MostLabels)]
	for _, counting := range other.history {
		t.history = registry.AddCounting(t.history, counting)
	}
	for _, kept := range other.keeps.tallies {
		t.keeps.at(kept.birthplace).absorb(kept)
	}
}

func union[T comparable](a, b []T) []T {
	for _, value := range b {
		if !slices.Contains(a, value) {
			a = append(a, value)
		}
	}
	return a
}

func (s *Stacks) findings(kind FindingKind, f *fold) (findings []Finding) {
	for _, t := range s.distinct(f) {
		finding := Finding{Kind: kind, Objects: s.group(t), Keeps: s.groups(&t.keeps)}
		for _, c := range t.history {
			if kind == Leak {
				finding.Balance = append(finding.Balance, Counting{s.Named(c.Stack), c.Retains, c.Releases})
			}
		}
		findings = append(findings, finding)
	}
	slices.SortFunc(findings, func(a, b Finding) int { return LargestFirst(a.Objects, b.Objects) })
	return findings
}

// Leaks gives the findings for some nodes that the program still owns, largest first.
func (s *Stacks) Leaks(nodes []registry.Node) []Finding {
	var all fold
	for i := range nodes {
		all.add(&nodes[i])
	}
	return s.findings(Leak, &all)
}
