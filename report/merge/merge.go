package merge

import (
	"fmt"
	"slices"

	"oclproxy.example/oclproxy/report"
)

// Files reads stored reports and merges them. It refuses to count one process twice.
func Files(paths ...string) (*report.Report, error) {
	type run struct {
		program string
		pid     int
		started int64
	}
	seen := map[run]string{}
	sum := Reports()
	for _, path := range paths {
		r, err := Read(path)
		if err != nil {
			return nil, err
		}
		for _, p := range r.Processes {
			key := run{p.Program, p.PID, p.Started.UnixNano()}
			if other, twice := seen[key]; twice {
				return nil, fmt.Errorf("%s and %s both have process %d of %s: leave one out", other, path, p.PID, p.Program)
			}
			seen[key] = path
		}
		// One at a time, so that thousands of ranks take little more memory than one.
		sum = Reports(sum, r)
	}
	return sum, nil
}

// Reports adds reports up, and leaves them unchanged.
func Reports(reports ...*report.Report) *report.Report {
	sum := &report.Report{Format: report.Format, Version: report.Version, Processes: []report.Process{}}
	for _, r := range reports {
		sum.Processes = append(sum.Processes, r.Processes...)
		sum.Findings = append(sum.Findings, r.Findings...)
		sum.Sites = append(sum.Sites, r.Sites...)
		sum.Totals.Refused += r.Totals.Refused
		sum.Totals.Reclaimed += r.Totals.Reclaimed
		sum.Totals.Suppressed += r.Totals.Suppressed
	}
	sum.Findings, sum.Sites = fold(sum.Findings, findingKey, addFindings), foldGroups(sum.Sites)
	report.SortFindings(sum.Findings)
	return sum
}

// fold adds each item to the first one that has its key.
func fold[T any](items []T, key func(T) string, add func(first, later T) T) []T {
	folded, places := []T{}, map[string]int{}
	for _, item := range items {
		k := key(item)
		if place, found := places[k]; found {
			folded[place] = add(folded[place], item)
		} else {
			places[k], folded = len(folded), append(folded, item)
		}
	}
	return folded
}

func findingKey(f report.Finding) string {
	if f.Kind == report.Fault {
		return fmt.Sprintf("%q %q %q", f.Call, f.Status, f.Called)
	}
	return fmt.Sprintf("%q %q", f.Kind, f.Objects.ID)
}

func addFindings(first, later report.Finding) report.Finding {
	first.Objects = addGroups(first.Objects, later.Objects)
	first.Keeps = foldGroups(slices.Concat(first.Keeps, later.Keeps))
	first.Balance = fold(slices.Concat(first.Balance, later.Balance),
		func(c report.Counting) string { return fmt.Sprintf("%q", c.Stack) },
		func(a, b report.Counting) report.Counting {
			return report.Counting{Stack: a.Stack, Retains: a.Retains + b.Retains, Releases: a.Releases + b.Releases}
		})
	return first
}

func foldGroups(groups []report.Group) []report.Group {
	groups = fold(groups, func(g report.Group) string { return g.ID }, addGroups)
	slices.SortFunc(groups, report.LargestFirst)
	return groups
}

func addGroups(first, later report.Group) report.Group {
	first.Count += later.Count
	first.Bytes += later.Bytes
	first.Estimated, first.OldestSeconds = first.Estimated || later.Estimated, max(first.OldestSeconds, later.OldestSeconds)
	first.Holds = union(first.Holds, later.Holds)
	labels := union(first.Labels, later.Labels)
	first.Labels = labels[:min(len(labels), report.MostLabels)]
	return first
}

func union(a, b []string) []string {
	return fold(slices.Concat(a, b), func(s string) string { return s }, func(first, _ string) string { return first })
}
