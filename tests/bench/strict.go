package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"oclproxy.example/oclproxy/report"
)

// printStrict prints what strict mode adds to the proxy's cost, and how long it takes to report many leaks.
func (b benchmark) printStrict(out io.Writer, leaker string, leaks int) error {
	normal, err := b.measure(b.workloads, "", b.oclproxy, "run", "--")
	if err != nil {
		return err
	}
	strict, err := b.measure(b.workloads, "", b.oclproxy, "run", "--strict", "--")
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\nns per lifetime call\tnormal\tstrict\tadded\t\n")
	for i, base := range normal {
		// These two are a creation and a release, and nothing else.
		if base.name == "buffer" || base.name == "event" {
			fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t\n",
				base.name, base.figures[0]/2, strict[i].figures[0]/2, (strict[i].figures[0]-base.figures[0])/2)
		}
	}
	took, err := b.timeLeakReport(leaker, leaks)
	if err != nil {
		return err
	}
	fmt.Fprintf(table, "\n%d leaked objects from 100 sites: %.2f s from the end of main to tear down and report\n", leaks, took.Seconds())
	return table.Flush()
}

func (b benchmark) timeLeakReport(leaker string, leaks int) (time.Duration, error) {
	folder, err := os.MkdirTemp("", "oclproxy-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	// With the usual deadline, a slow teardown would be cut short and look fast.
	cmd := exec.Command(b.oclproxy, "run", "--strict", "--deadline=10m", "--vendors", b.driver,
		"--report", filepath.Join(folder, "report.json"), "--", leaker, "sites", strconv.Itoa(leaks))
	var log strings.Builder
	cmd.Stderr = &log
	output, err := cmd.Output()
	ended := time.Now()
	if cmd.ProcessState.ExitCode() != report.FindingsStatus ||
		strings.Count(log.String(), fmt.Sprintf("leak: %d buffers,", leaks/100)) != 100 {
		return 0, fmt.Errorf("%s did not report 100 sites: %w\n%s", cmd, err, &log)
	}
	began, err := strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)
	return ended.Sub(time.Unix(0, began)), err
}
