package report

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/registry"
)

// A process with faults at more sites than this only counts the rest.
const mostFaults = 1000

// Recorder gathers one process's findings. It is safe for concurrent use.
type Recorder struct {
	Stacks Stacks

	log          *Log
	settings     settings.Settings
	registry     *registry.Registry
	suppressions Suppressions
	epochDue     atomic.Bool

	mu       sync.Mutex // guards the rest
	process  Process
	faults   []*Finding
	bySite   map[faultSite]*Finding // nil for one that is suppressed
	left     map[FindingKind]*fold
	totals   Totals
	epochs   []time.Time
	sampling sampling
	// untilTeardown is the timeline without the fall to zero that the proxy itself causes.
	untilTeardown []Census

	saving sync.Mutex // keeps an older report from replacing a newer one
	ended  bool
}

type faultSite struct {
	call   opencl.Function
	status opencl.Status
	key    uintptr
}

// NewRecorder reads the suppressions, and starts the timeline if there is to be a report.
func NewRecorder(log *Log, chosen settings.Settings, r *registry.Registry) *Recorder {
	program, _ := os.Executable()
	recorder := &Recorder{
		log: log, settings: chosen, registry: r, bySite: map[faultSite]*Finding{},
		process: Process{Program: program, PID: os.Getpid(), Started: time.Now(), Strict: chosen.Strict},
		left:    map[FindingKind]*fold{Leak: {}, Unfinished: {}, Mapped: {}, Unset: {}},
	}
	if chosen.Suppressions != "" {
		var problems []error
		recorder.suppressions, problems = ReadSuppressions(chosen.Suppressions)
		for _, problem := range problems {
			log.Printf("%s: %v", settings.SuppressionsVariable, problem)
		}
	}
	if chosen.Report != "" {
		go recorder.keepTimeline()
	}
	return recorder
}

// Refusal is a call that the proxy kept from the driver.
type Refusal struct {
	Call   opencl.Function
	Status opencl.Status
	Cause  error
	Stack  registry.Stack
}

// Refused counts a refusal, and tells of the first from each call site. In strict mode each stack is a site.
func (r *Recorder) Refused(refusal Refusal) (told bool) {
	site := r.Stacks.Site(refusal.Stack)
	key := faultSite{refusal.Call, refusal.Status, site.Key()}
	if r.settings.Strict {
		key.key = uintptr(refusal.Stack)
	}
	finding := r.count(key, refusal)
	if finding == nil {
		return false
	}
	if r.settings.Strict {
		r.log.Block(finding.String())
	} else {
		r.log.Printf("%v: %v; refused with %v, called from %v", refusal.Call, refusal.Cause, refusal.Status, site)
	}
	// The process may not live to write it later.
	r.save(r.faultsOnly)
	return true
}

// count gives a copy of the finding if it is new and is to be shown.
func (r *Recorder) count(key faultSite, refusal Refusal) *Finding {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.totals.Refused++
	if finding, known := r.bySite[key]; known {
		if finding != nil {
			finding.Objects.Count++
		}
		return nil
	}
	if len(r.faults) == mostFaults {
		r.log.Once("there are faults at more than %d call sites; the rest are refused without a message", mostFaults)
		return nil
	}
	finding := r.fault(refusal)
	if r.suppressions.Hide(&finding) {
		r.bySite[key] = nil
		r.totals.Suppressed++
		return nil
	}
	kept := finding
	r.bySite[key], r.faults = &kept, append(r.faults, &kept)
	return &finding
}

func (r *Recorder) fault(refusal Refusal) Finding {
	finding := Finding{
		Kind: Fault, Call: refusal.Call.String(), Status: refusal.Status.Error(),
		Message: refusal.Cause.Error(), Objects: Group{Count: 1},
	}
	fault, isFault := errors.AsType[*registry.Fault](refusal.Cause)
	if isFault {
		finding.Message = strings.Replace(finding.Message, fault.Error(), fault.Repeatable(), 1)
	}
	// Reading debug information takes time and memory, so only what has a use for names does it.
	if !r.settings.WantsFindings() && r.suppressions == nil {
		return finding
	}
	finding.Called = r.Stacks.Named(refusal.Stack)
	if isFault && fault.Object.Kind != registry.None {
		var one fold
		finding.Objects = r.Stacks.group(one.add(&registry.Node{Description: fault.Object, Records: 1}))
		if fault.Problem != registry.WrongKind {
			finding.Released = r.Stacks.Named(fault.Object.Released)
		}
	}
	return finding
}

// Left notes an object that the program has left unfinished, mapped or unset.
func (r *Recorder) Left(kind FindingKind, node *registry.Node) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.left[kind].add(node)
}

// TeardownBegins ends the timeline of the final report, which would otherwise fall to zero.
func (r *Recorder) TeardownBegins() {
	r.takeCensus()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.untilTeardown = slices.Clone(r.process.Timeline)
}

// Leaked notes what the program has left to a teardown or to the garbage collector.
func (r *Recorder) Leaked(nodes []registry.Node) {
	leaks := foldLeaks(nodes, newGraph(nodes))
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range leaks.tallies {
		r.left[Leak].at(t.birthplace).absorb(t)
	}
}

func (r *Recorder) faultsOnly() *Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := &Report{Format: Format, Version: Version, Processes: []Process{r.process}, Findings: []Finding{}, Sites: []Group{}, Totals: r.totals}
	report.Processes[0].Timeline = slices.Clone(r.process.Timeline)
	report.Totals.Reclaimed = r.registry.EverReclaimed()
	for _, fault := range r.faults {
		report.Findings = append(report.Findings, *fault)
	}
	return report
}

// Report gives the findings so far, and the sites of a snapshot's nodes.
func (r *Recorder) Report(nodes []registry.Node) *Report {
	report := r.faultsOnly()
	sites := foldSites(nodes, newGraph(nodes))
	report.Sites = append(report.Sites, r.Stacks.groups(&sites)...)
	r.mu.Lock()
	defer r.mu.Unlock()
	for kind, left := range r.left {
		for _, finding := range r.Stacks.findings(kind, left) {
			if r.suppressions.Hide(&finding) {
				report.Totals.Suppressed++
			} else {
				report.Findings = append(report.Findings, finding)
			}
		}
	}
	SortFindings(report.Findings)
	return report
}

// Action is one step of a teardown.
type Action struct {
	Name   string
	Object *registry.Description
}

// End writes the final report, and gives the status that the process should exit with in place of its own.
func (r *Recorder) End(nodes []registry.Node, teardown func(yield func(Action) bool), status int) int {
	r.mu.Lock()
	r.process.Ended = true
	if r.untilTeardown != nil {
		r.process.Timeline = r.untilTeardown
	}
	r.mu.Unlock()
	report := r.Report(nodes)
	r.save(func() *Report {
		report.Processes[0].Teardown = r.Stacks.steps(teardown)
		return report
	})
	if r.settings.Strict && report.Announce(r.log) && uint8(status) == 0 {
		return FindingsStatus
	}
	return status
}

// A teardown of objects that were made in turn has as many runs as steps. Past this many, the rest are folded by site.
const mostSteps = 1000

func (s *Stacks) steps(teardown func(yield func(Action) bool)) (steps []Step) {
	type run struct {
		action string
		birthplace
	}
	var last run
	folded, ids := map[run]int{}, map[birthplace]string{}
	for action := range teardown {
		this := run{action.Name, birthplaceOf(action.Object)}
		index, known := len(steps)-1, len(steps) > 0 && this == last
		if len(steps) >= mostSteps {
			index, known = folded[this]
		}
		if last = this; known {
			steps[index].Count++
			continue
		}
		if ids[this.birthplace] == "" {
			ids[this.birthplace] = s.id(this.birthplace)
		}
		if len(steps) >= mostSteps {
			folded[this] = len(steps)
		}
		steps = append(steps, Step{Action: action.Name, Kind: this.kind.String(), Count: 1, Site: ids[this.birthplace]})
	}
	return steps
}

func (r *Recorder) save(report func() *Report) {
	if r.settings.Report == "" {
		return
	}
	r.saving.Lock()
	defer r.saving.Unlock()
	if r.ended {
		return
	}
	made := report()
	r.ended = made.Processes[0].Ended
	made.Save(r.log, settings.ExpandPID(r.settings.Report))
}
