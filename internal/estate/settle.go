package estate

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
)

// Settle reports on each process that has left its estate in a folder, and gives the status to exit with.
func Settle(folder string, status int) int {
	var ended []*estate
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		switch e, err := read(filepath.Join(folder, file.Name())); {
		case err != nil:
			report.NewLog(report.Destination("")).Printf("the leaks of a process are not known: %v", err)
		case e.Report != nil:
			ended = append(ended, e)
		}
	}
	// If they share a report file, the last to end keeps it, as on Linux.
	slices.SortFunc(ended, func(a, b *estate) int { return a.ended.Compare(b.ended) })
	for _, e := range ended {
		status = e.settle(status)
	}
	return status
}

// estate is one process's file.
type estate struct {
	account
	ended     time.Time
	stacks    []report.Stack
	remnants  []registry.Remnant
	labels    map[int]string // by index in remnants, as are histories
	histories map[int][]registry.Counting
	records   map[registry.Handle]int
	reclaimed uint64
	// changes has what the calls after termination did to each count.
	changes map[uint64]int
}

func read(path string) (*estate, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	rest, err := os.ReadFile(path)
	e := &estate{ended: info.ModTime(), labels: map[int]string{}, histories: map[int][]registry.Counting{}, changes: map[uint64]int{}}
	// A process that is still running may have written half an entry.
	for err == nil {
		var heading Heading
		length, short := binary.Decode(rest, binary.NativeEndian, &heading)
		if short != nil || len(rest)-length < int(heading.Size) {
			break
		}
		err = e.add(heading.Kind, rest[length:][:heading.Size])
		rest = rest[length+int(heading.Size):]
	}
	return e, err
}

func (e *estate) add(kind Kind, content []byte) (err error) {
	var word uint64
	switch kind {
	case Stack:
		e.stacks = append(e.stacks, nil)
		err = json.Unmarshal(content, &e.stacks[len(e.stacks)-1])
	case Objects:
		added := foreign.Values[registry.Remnant](content)
		if e.remnants = append(e.remnants, added...); slices.ContainsFunc(added, func(m registry.Remnant) bool { return !m.Sound() }) {
			err = errors.New("its memory was damaged")
		}
	case Label:
		e.labels[len(e.remnants)-1] = string(content)
	case History:
		e.histories[len(e.remnants)-1] = foreign.Values[registry.Counting](content)
	case Shapes:
		e.records = registry.RecordsByAnchor(content)
	case Reclaimed:
		_, err = binary.Decode(content, binary.NativeEndian, &e.reclaimed)
	case Account:
		err = json.Unmarshal(content, &e.account)
	case Retain:
		_, err = binary.Decode(content, binary.NativeEndian, &word)
		e.changes[word]++
	case Release:
		_, err = binary.Decode(content, binary.NativeEndian, &word)
		e.changes[word]--
	default:
		err = fmt.Errorf("it left an entry of the unknown kind %d", kind)
	}
	return err
}

func (e *estate) settle(status int) int {
	// The process has complained of its suppressions already.
	recorder := report.NewRecorder(report.NewLog(func(string) {}), settings.Settings{Suppressions: e.Settings.Suppressions}, registry.New(registry.Options{}))
	nodes := e.survivors(e.applyChanges(e.nodes(&recorder.Stacks)))
	recorder.Leaked(nodes)
	for i := range nodes {
		if nodes[i].Kind == registry.Mapping {
			recorder.Left(report.Mapped, &nodes[i])
		}
	}
	final := merge.Reports(e.Report, recorder.Report(nodes))
	final.Processes, final.Totals.Reclaimed = final.Processes[:1], e.reclaimed
	process := &final.Processes[0]
	process.Ended = true
	process.Timeline = append(process.Timeline, report.Census{Seconds: e.ended.Sub(process.Started).Seconds(), Live: census(nodes)})

	log := report.NewLog(report.Destination(e.Settings.Log))
	if e.Settings.Report != "" {
		final.Save(log, e.Settings.Report)
	}
	if e.Settings.Strict && final.Announce(log) && status == 0 {
		return report.FindingsStatus
	}
	return status
}

func census(nodes []registry.Node) map[string]int {
	live := map[string]int{}
	for _, node := range nodes {
		if node.Kind == registry.Records {
			live[registry.Event.String()] += node.Records
		} else {
			live[node.Kind.String()]++
		}
	}
	return live
}

// nodes gives the graph at termination, with its stacks numbered anew.
func (e *estate) nodes(stacks *report.Stacks) (nodes []registry.Node) {
	renumbered := map[registry.Stack]registry.Stack{}
	for i, frames := range e.stacks {
		renumbered[registry.Stack(i+1)] = stacks.Intern(fmt.Append(nil, i), func() report.Stack { return frames })
	}
	for i := range e.remnants {
		node := e.remnants[i].Node(e.Base)
		node.Made, node.Label, node.History, node.Records = renumbered[node.Made], e.labels[i], e.histories[i], e.records[node.Handle]
		for j := range node.History {
			node.History[j].Stack = renumbered[node.History[j].Stack]
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// applyChanges counts the calls that came after termination began.
func (e *estate) applyChanges(nodes []registry.Node) []registry.Node {
	for i := range nodes {
		node, name := &nodes[i], uint64(nodes[i].Handle)
		if registry.Allocations.Has(node.Kind) {
			name = uint64(node.Vendor)
		}
		node.Count = uint32(max(0, int(node.Count)+e.changes[name]))
		delete(e.changes, name)
	}
	// The edge cannot read which site a reclaimed event is from, so the releases that are left go to the first.
	released := 0
	for name, change := range e.changes {
		if change < 0 && name != 0 {
			released++
		}
	}
	for i := range nodes {
		if node := &nodes[i]; node.Kind == registry.Records {
			taken := min(released, node.Records)
			if released, node.Records = released-taken, node.Records-taken; node.Records == 0 {
				node.Count = 0
			}
		}
	}
	return nodes
}

// survivors keeps what the program still owns and what that holds, less what an earlier teardown has reported.
func (e *estate) survivors(nodes []registry.Node) []registry.Node {
	byHandle, kept := map[registry.Handle]*registry.Node{}, map[registry.Handle]bool{}
	for i := range nodes {
		byHandle[nodes[i].Handle] = &nodes[i]
	}
	for i := range nodes {
		var line []*registry.Node
		for node := &nodes[i]; node != nil && len(line) <= len(nodes); node = byHandle[node.Parent] {
			line = append(line, node)
		}
		givenUp := line[0].Count == 0 || registry.Permanent.Has(line[0].Kind) || registry.Parts.Has(line[0].Kind) && len(line) > 1 && line[1].Count == 0
		if givenUp || slices.Contains(e.Surveyed, line[len(line)-1].Handle) {
			continue
		}
		for _, node := range line {
			kept[node.Handle] = true
		}
	}
	return slices.DeleteFunc(nodes, func(node registry.Node) bool { return !kept[node.Handle] })
}
