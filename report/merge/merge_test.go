package merge_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
)

func at(line int) report.Stack { return report.Stack{{File: "a.c", Line: line}} }

func group(id string, count int, labels ...string) report.Group {
	return report.Group{ID: id, Count: count, Bytes: uint64(10 * count), Labels: labels}
}

func fault(status string, line, count int) report.Finding {
	return report.Finding{Kind: report.Fault, Call: "clFinish", Status: status, Called: at(line), Objects: report.Group{Count: count}}
}

func expectSum(t *testing.T, want report.Report, reports ...*report.Report) {
	t.Helper()
	want.Format, want.Version = report.Format, report.Version
	if diff := cmp.Diff(&want, merge.Reports(reports...), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestFaultsMergeByCallStatusAndStackAndKeepTheirOrder(t *testing.T) {
	leak := report.Finding{Kind: report.Leak, Objects: group("a", 100)}
	expectSum(t, report.Report{Findings: []report.Finding{fault("A", 1, 3), fault("B", 1, 5), fault("A", 2, 9), leak}},
		&report.Report{Findings: []report.Finding{fault("A", 1, 1), leak}},
		&report.Report{Findings: []report.Finding{fault("B", 1, 5), fault("A", 1, 2), fault("A", 2, 9)}})
}

func TestLeaksMergeBySiteAndAreSortedAgain(t *testing.T) {
	leak := func(g report.Group, keeps []report.Group, balance ...report.Counting) report.Finding {
		return report.Finding{Kind: report.Leak, Objects: g, Keeps: keeps, Balance: balance}
	}
	unset := report.Finding{Kind: report.Unset, Objects: group("b", 50)}
	expectSum(t,
		report.Report{Findings: []report.Finding{
			leak(group("b", 4, "1", "2", "3", "4", "5"), []report.Group{group("q", 3), group("c", 2)},
				report.Counting{Stack: at(1), Retains: 3}, report.Counting{Stack: at(2), Releases: 1}),
			leak(group("a", 3), nil), unset,
		}},
		&report.Report{Findings: []report.Finding{
			leak(group("a", 3), nil),
			leak(group("b", 2, "1", "2", "3"), []report.Group{group("c", 1)}, report.Counting{Stack: at(1), Retains: 1}), unset,
		}},
		&report.Report{Findings: []report.Finding{
			leak(group("b", 2, "3", "4", "5", "6"), []report.Group{group("q", 3), group("c", 1)},
				report.Counting{Stack: at(2), Releases: 1}, report.Counting{Stack: at(1), Retains: 2}),
		}})
}

func TestSitesProcessesAndTotalsAddUp(t *testing.T) {
	site := func(count int, holds ...string) []report.Group {
		return []report.Group{{ID: "a", Count: count, Holds: holds}}
	}
	totals := report.Totals{Refused: 1, Reclaimed: 2, Suppressed: 3}
	expectSum(t,
		report.Report{Processes: []report.Process{{PID: 2}, {PID: 1}}, Sites: site(3, "x", "y"), Totals: report.Totals{Refused: 2, Reclaimed: 4, Suppressed: 6}},
		&report.Report{Processes: []report.Process{{PID: 2}}, Sites: site(1, "x"), Totals: totals},
		&report.Report{Processes: []report.Process{{PID: 1}}, Sites: site(2, "y", "x"), Totals: totals})
}

func TestAProcessIsNotCountedTwice(t *testing.T) {
	merged := store(t, string(must.Get(must.Get(merge.Files(version1)).JSON())))
	if _, err := merge.Files(version1, merged); err == nil || !strings.Contains(err.Error(), version1+" and "+merged) {
		t.Errorf("got %v; want both files named", err)
	}
}
