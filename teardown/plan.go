// Package teardown plans and runs the ordered release of the graph.
package teardown

import (
	"fmt"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/registry"
)

// Action is what a step does.
type Action uint8

// The actions, in the order of a group's phases. The last three are one phase, ordered by the graph.
const (
	Fail Action = iota
	Drain
	ReadOut
	Unmap
	Free
	Release

	lastPhase = Unmap
)

var actionNames = [...]string{"fail if unset", "drain", "read out profiling buffer of", "unmap", "free", "release"}

func (a Action) String() string { return actionNames[a] }

// Step is one action on one object.
type Step struct {
	Action Action
	Object *registry.Description
}

func (s Step) String() string { return fmt.Sprintf("%v %v", s.Action, s.Object) }

// Group has the steps for one context.
type Group struct {
	Context registry.Description
	// Hazard says why it is unsafe to touch the context at all, if it is.
	Hazard string
	// Busy is set if a queue may have unfinished commands.
	Busy  bool
	Steps []Step
}

// Plan is a teardown as a value. Its groups are independent, and what is in no context goes after all of them.
type Plan struct {
	Groups  []Group
	Devices []Step
}

// Occasion is why the teardown happens.
type Occasion uint8

// Every occasion.
const (
	// Detach is the program's own wish.
	Detach Occasion = iota
	// Departure is exit or unload, when the program's memory and display may be gone.
	Departure
)

// NewPlan orders a snapshot, children first. It takes linear time, and the same nodes give the same plan.
func NewPlan(nodes []registry.Node, occasion Occasion) Plan {
	var plan Plan
	groups := map[registry.Handle]int{}
	for i := range nodes {
		if node := &nodes[i]; node.Kind == registry.Context {
			groups[node.Handle] = len(plan.Groups)
			plan.Groups = append(plan.Groups, Group{Context: node.Description})
		}
	}
	// With a million objects the steps are large, so each phase's place among them is worked out first.
	next := make([][lastPhase + 1]int, len(plan.Groups))
	for i := range nodes {
		if group, known := groups[nodes[i].Context]; known {
			if action, needed := firstAction(&nodes[i]); needed {
				next[group][action]++
			}
			next[group][lastPhase]++
			plan.Groups[group].weigh(&nodes[i], occasion)
		}
	}
	for group := range next {
		total := 0
		for phase, size := range next[group] {
			next[group][phase], total = total, total+size
		}
		plan.Groups[group].Steps = make([]Step, total)
	}
	place := func(group int, phase Action, step Step) {
		plan.Groups[group].Steps[next[group][phase]] = step
		next[group][phase]++
	}
	for _, node := range childrenFirst(nodes) {
		last := Step{lastAction(node, occasion), &node.Description}
		if node.Context == 0 {
			plan.Devices = append(plan.Devices, last)
		} else if group, known := groups[node.Context]; known {
			if action, needed := firstAction(node); needed {
				place(group, action, Step{action, last.Object})
			}
			place(group, lastPhase, last)
		}
	}
	return plan
}

func firstAction(node *registry.Node) (action Action, needed bool) {
	switch node.Kind {
	case registry.UserEvent:
		return Fail, true
	case registry.Queue:
		return Drain, node.Traits&registry.OnDevice == 0
	default:
		return ReadOut, node.Traits&registry.Profiled != 0
	}
}

func lastAction(node *registry.Node, occasion Occasion) Action {
	switch {
	case registry.Allocations.Has(node.Kind):
		return Free
	// Unmapping may read the program's own storage.
	case node.Kind == registry.Mapping && (occasion == Detach || node.Traits&registry.HostBacked == 0):
		return Unmap
	default:
		return Release
	}
}

func (g *Group) weigh(node *registry.Node, occasion Occasion) {
	g.Busy = g.Busy || node.Work != 0
	switch {
	case occasion == Detach:
	case node.Traits&registry.Graphics != 0:
		g.Hazard = "it shares objects with a graphics API"
	case node.Work&registry.HostAccess != 0:
		g.Hazard = "unfinished commands may use the program's memory"
	}
}

// childrenFirst is Kahn's algorithm: a node is ready once all its children have gone.
func childrenFirst(nodes []registry.Node) []*registry.Node {
	type parent struct {
		node     *registry.Node
		children int
	}
	parents := map[registry.Handle]*parent{}
	eachParent := func(node *registry.Node, visit func(registry.Handle)) {
		visit(node.Parent)
		for _, other := range node.Others {
			visit(other)
		}
	}
	for i := range nodes {
		eachParent(&nodes[i], func(h registry.Handle) {
			if parents[h] == nil {
				parents[h] = new(parent)
			}
			parents[h].children++
		})
	}
	order := make([]*registry.Node, 0, len(nodes))
	for i := range nodes {
		if p := parents[nodes[i].Handle]; p != nil {
			p.node = &nodes[i]
		} else {
			order = append(order, &nodes[i])
		}
	}
	for i := 0; i < len(order); i++ {
		eachParent(order[i], func(h registry.Handle) {
			p := parents[h]
			if p.children--; p.children == 0 && p.node != nil {
				order = append(order, p.node)
			}
		})
	}
	return order
}

// Empty reports whether there is nothing to do.
func (p Plan) Empty() bool { return len(p.Groups)+len(p.Devices) == 0 }

// Steps yields the steps that a run would take, group after group.
func (p Plan) Steps(yield func(Step) bool) {
	for _, group := range append(slices.Clip(p.Groups), Group{Steps: p.Devices}) {
		for i := 0; i < len(group.Steps) && group.Hazard == ""; i++ {
			if !yield(group.Steps[i]) {
				return
			}
		}
	}
}

func (p Plan) String() string {
	var text strings.Builder
	list := func(steps []Step) {
		for _, step := range steps {
			fmt.Fprintf(&text, "  %v\n", step)
		}
	}
	for _, group := range p.Groups {
		if group.Hazard != "" {
			fmt.Fprintf(&text, "%v: abandon, as %s\n", group.Context, group.Hazard)
			continue
		}
		fmt.Fprintf(&text, "%v:\n", group.Context)
		list(group.Steps)
	}
	if len(p.Devices) > 0 {
		text.WriteString("after all contexts:\n")
		list(p.Devices)
	}
	return text.String()
}
