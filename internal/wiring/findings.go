package wiring

import (
	"cmp"
	"slices"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/teardown"
)

// Survey gives what the program has left to a teardown that it did not ask for, and records the findings.
func (p *Proxy) Survey(t *teardown.Teardown) []registry.Node {
	nodes := p.Inventory(t)
	p.Question(nodes)
	return nodes
}

// Inventory is the part of a Survey that calls no driver.
func (p *Proxy) Inventory(t *teardown.Teardown) []registry.Node {
	nodes := t.Nodes()
	if p.Settings.WantsFindings() {
		p.Recorder.TeardownBegins()
		p.Recorder.Leaked(p.unreported(nodes))
	}
	return nodes
}

// Question is the rest. It asks whether each queue's last command has ended, which the program may never have waited
// for, and whether each user event was set.
func (p *Proxy) Question(nodes []registry.Node) {
	c := p.Registry.Join()
	defer c.Leave()
	defer p.ReleaseRemains(c)
	with := func(h registry.Handle, use func(*registry.Object)) {
		if p.Settings.Observe { // the runtime has ended by now
			return
		}
		if o, err := c.Hold(h, registry.AnyKind); err == nil {
			use(o)
			c.Drop(o)
		}
	}
	for i := range nodes {
		if queue := &nodes[i]; queue.LastEvent != 0 && p.Registry.Alive(queue.LastEvent) {
			with(queue.LastEvent, func(event *registry.Object) {
				if p.HasEnded(event) {
					p.Registry.NoteEnded(event)
					queue.Work = 0
				}
			})
		}
	}
	if !p.Settings.WantsFindings() {
		return
	}
	nodes = p.unreported(nodes)
	defer p.noteSurveyed(nodes)
	for i := range nodes {
		switch node := &nodes[i]; node.Kind {
		case registry.Mapping:
			p.Recorder.Left(report.Mapped, node)
		case registry.UserEvent:
			with(node.Handle, func(event *registry.Object) {
				if !p.HasEnded(event) {
					p.Recorder.Left(report.Unset, node)
				}
			})
		case registry.Queue:
			with(node.Handle, func(queue *registry.Object) {
				// On an out-of-order queue no one event shows that the program waited, so only a live one can tell.
				unfinished := node.Work != 0
				if unfinished && queue.Notes().Properties.Load()&opencl.QueueOutOfOrder != 0 {
					unfinished = slices.ContainsFunc(nodes, func(child registry.Node) (running bool) {
						if child.Parent == node.Handle && child.Kind == registry.Event {
							with(child.Handle, func(event *registry.Object) { running = !p.HasEnded(event) })
						}
						return running
					})
				}
				if unfinished {
					p.Recorder.Left(report.Unfinished, node)
				}
			})
		}
	}
}

// unreported leaves out what an earlier teardown has reported, and then had to leave alone.
func (p *Proxy) unreported(nodes []registry.Node) []registry.Node {
	surveyed := p.Surveyed()
	if len(surveyed) == 0 {
		return nodes
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node registry.Node) bool {
		_, found := slices.BinarySearch(surveyed, cmp.Or(node.Context, node.Handle))
		return found
	})
}

func (p *Proxy) noteSurveyed(nodes []registry.Node) {
	for i := range nodes {
		if kind := nodes[i].Kind; kind == registry.Context || kind == registry.SubDevice {
			p.surveyed.Store(nodes[i].Handle, true)
		}
	}
}

// Surveyed lists, in order, the live contexts and sub-devices whose findings have been recorded.
func (p *Proxy) Surveyed() (roots []registry.Handle) {
	for key := range p.surveyed.Range {
		if root := key.(registry.Handle); p.Registry.Alive(root) {
			roots = append(roots, root)
		} else {
			p.surveyed.Delete(root)
		}
	}
	slices.Sort(roots)
	return roots
}

// End writes the report on what a Survey found, and gives the status to exit with.
func (p *Proxy) End(nodes []registry.Node, status int) int {
	if !p.Settings.WantsFindings() {
		return status
	}
	return p.Recorder.End(nodes, func(yield func(report.Action) bool) {
		if p.Settings.Observe {
			return
		}
		for step := range teardown.NewPlan(nodes, teardown.Departure).Steps {
			if !yield(report.Action{Name: step.Action.String(), Object: step.Object}) {
				return
			}
		}
	}, status)
}
