package report

import (
	"slices"
	"time"

	"oclproxy.example/oclproxy/registry"
)

// KeepAges has the registry stamp new objects with the time, ever more coarsely, so that Live can tell their ages.
func (r *Recorder) KeepAges() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.registry.SetEpoch(uint16(len(r.epochs)))
	r.epochDue.Store(true)
}

// NoteCreation starts an epoch's clock with its first object, so that an idle process is never woken.
func (r *Recorder) NoteCreation() {
	const precision = 200
	if !r.epochDue.Load() || !r.epochDue.Swap(false) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.epochs = append(r.epochs, time.Now())
	time.AfterFunc(max(time.Second, time.Since(r.process.Started)/precision), r.KeepAges)
}

// Live gives the report of a process that is still running. It copies no objects, of which there may be millions.
func (r *Recorder) Live() *Report {
	r.takeCensus()
	report := r.Report(nil)
	var sites fold
	r.registry.Visit(func() { sites = fold{} }, func(node *registry.Node, parent *registry.Description) {
		t := sites.add(node)
		if parent != nil && !slices.Contains(t.holds, birthplaceOf(parent)) {
			t.holds = append(t.holds, birthplaceOf(parent))
		}
	})
	r.sampling.spread(&sites)
	r.mu.Lock()
	epochs := r.epochs
	r.mu.Unlock()
	for _, t := range r.Stacks.distinct(&sites) {
		group := r.Stacks.group(t)
		if int(t.oldest) < len(epochs) {
			group.OldestSeconds = time.Since(epochs[t.oldest]).Seconds()
		}
		report.Sites = append(report.Sites, group)
	}
	slices.SortFunc(report.Sites, LargestFirst)
	return report
}
