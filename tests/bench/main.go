// Command bench prints what the proxy adds to each workload, on a driver that does nothing.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
)

type benchmark struct {
	oclproxy, driver, workloads string
	layer                       string // optional
	iterations                  int
}

type timing struct {
	workload    string
	nanoseconds float64
}

func main() {
	log.SetFlags(0)
	layer := flag.String("layer", "", "an OpenCL layer to time as well")
	iterations := flag.Int("iterations", 200_000, "iterations in each round")
	flag.Parse()
	if flag.NArg() != 4 {
		log.Fatal("usage: bench [-layer LAYER] [-iterations N] OCLPROXY DRIVER WORKLOADS LEAKER")
	}
	b := benchmark{flag.Arg(0), flag.Arg(1), flag.Arg(2), *layer, *iterations}
	if err := b.print(os.Stdout); err != nil {
		log.Fatal(err)
	}
	if err := b.printStrict(os.Stdout, flag.Arg(3), 1_000_000); err != nil {
		log.Fatal(err)
	}
}

func (b benchmark) print(out io.Writer) error {
	bare, err := b.measure("")
	if err != nil {
		return err
	}
	proxied, err := b.measure("", b.oclproxy, "run", "--")
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "ns per iteration\tbare\twith the proxy\tadded\t")
	var layered []timing
	if b.layer != "" {
		// The loader would skip a missing layer in silence.
		if _, err := os.Stat(b.layer); err != nil {
			return err
		}
		if layered, err = b.measure(b.layer); err != nil {
			return err
		}
		fmt.Fprintf(table, "added by %s\t", filepath.Base(b.layer))
	}
	for i, base := range bare {
		fmt.Fprintf(table, "\n%s\t%.1f\t%.1f\t%.1f\t",
			base.workload, base.nanoseconds, proxied[i].nanoseconds, proxied[i].nanoseconds-base.nanoseconds)
		if layered != nil {
			fmt.Fprintf(table, "%.1f\t", layered[i].nanoseconds-base.nanoseconds)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// measure runs the workloads under a layer, if any, and a wrapping command, if any.
func (b benchmark) measure(layer string, wrapper ...string) ([]timing, error) {
	driver, err := filepath.Abs(b.driver)
	if err != nil {
		return nil, err
	}
	args := append(wrapper, b.workloads, strconv.Itoa(b.iterations))
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "OCL_ICD_VENDORS="+driver), os.Stderr
	if layer != "" {
		cmd.Env = append(cmd.Env, "OPENCL_LAYERS="+layer)
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	var timings []timing
	for line := range strings.Lines(string(output)) {
		var t timing
		if _, err := fmt.Sscan(line, &t.workload, &t.nanoseconds); err != nil {
			return nil, fmt.Errorf("%s printed %q: %w", cmd, line, err)
		}
		timings = append(timings, t)
	}
	return timings, nil
}
