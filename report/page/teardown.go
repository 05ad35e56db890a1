package page

import (
	"slices"

	"oclproxy.example/oclproxy/report"
)

const mostOrders, mostSteps = 16, 500

// A teardown is an order of release, with every process that had it.
type teardown struct {
	Processes []report.Process
	Steps     []step
	Omitted   int
}

type step struct {
	report.Step
	Made report.Stack
}

// teardowns also counts the processes whose order it left out.
func teardowns(r *report.Report) (all []teardown, omitted int) {
	sites := sitesByID(r.Sites)
	for _, p := range r.Processes {
		if len(p.Teardown) == 0 {
			continue
		}
		same := slices.IndexFunc(all, func(t teardown) bool { return slices.Equal(t.Processes[0].Teardown, p.Teardown) })
		if same >= 0 {
			all[same].Processes = append(all[same].Processes, p)
			continue
		}
		if len(all) == mostOrders {
			omitted++
			continue
		}
		t := teardown{Processes: []report.Process{p}, Omitted: max(0, len(p.Teardown)-mostSteps)}
		for _, s := range p.Teardown[:len(p.Teardown)-t.Omitted] {
			t.Steps = append(t.Steps, step{s, sites[s.Site].Made})
		}
		all = append(all, t)
	}
	return all, omitted
}
