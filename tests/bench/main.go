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
	oclproxy, driver, workloads, leaks string
	layer                              string // optional
	iterations                         int
}

// A row is a line of a program's output.
type row struct {
	name    string
	figures []float64
}

func main() {
	log.SetFlags(0)
	layer := flag.String("layer", "", "an OpenCL layer to time as well")
	iterations := flag.Int("iterations", 200_000, "iterations in each round")
	flag.Parse()
	if flag.NArg() != 5 {
		log.Fatal("usage: bench [-layer LAYER] [-iterations N] OCLPROXY DRIVER WORKLOADS EVENT-LEAKER STRICT-LEAKER")
	}
	b := benchmark{flag.Arg(0), flag.Arg(1), flag.Arg(2), flag.Arg(3), *layer, *iterations}
	if err := b.print(os.Stdout); err != nil {
		log.Fatal(err)
	}
	if err := b.printStrict(os.Stdout, flag.Arg(4), 1_000_000); err != nil {
		log.Fatal(err)
	}
}

func (b benchmark) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	if err := b.printWorkloads(table); err != nil {
		return err
	}
	fmt.Fprintln(table)
	if err := b.printLeaks(table); err != nil {
		return err
	}
	return table.Flush()
}

func (b benchmark) printWorkloads(table io.Writer) error {
	bare, proxied, err := b.compare(b.workloads)
	if err != nil {
		return err
	}
	fmt.Fprint(table, "ns per iteration\tbare\twith the proxy\tadded\t")
	var layered []row
	if b.layer != "" {
		// The loader would skip a missing layer in silence.
		if _, err := os.Stat(b.layer); err != nil {
			return err
		}
		if layered, err = b.measure(b.workloads, b.layer); err != nil {
			return err
		}
		fmt.Fprintf(table, "added by %s\t", filepath.Base(b.layer))
	}
	for i, base := range bare {
		fmt.Fprintf(table, "\n%s\t%.1f\t%.1f\t%.1f\t",
			base.name, base.figures[0], proxied[i].figures[0], proxied[i].figures[0]-base.figures[0])
		if layered != nil {
			fmt.Fprintf(table, "%.1f\t", layered[i].figures[0]-base.figures[0])
		}
	}
	fmt.Fprintln(table)
	return nil
}

func (b benchmark) printLeaks(table io.Writer) error {
	bare, proxied, err := b.compare(b.leaks)
	if err != nil {
		return err
	}
	fmt.Fprintln(table, "events\tlaunches per second\tp99.9 call, µs\tslowest call, µs\t")
	printRows := func(how string, rows []row) {
		for _, r := range rows {
			fmt.Fprintf(table, "%s, %s\t%.0f\t%.1f\t%.1f\t\n", r.name, how, r.figures[0], r.figures[1], r.figures[2])
		}
	}
	printRows("bare", bare)
	printRows("with the proxy", proxied)
	return nil
}

func (b benchmark) compare(program string) (bare, proxied []row, err error) {
	if bare, err = b.measure(program, ""); err != nil {
		return nil, nil, err
	}
	proxied, err = b.measure(program, "", b.oclproxy, "run", "--")
	return bare, proxied, err
}

// measure runs a program under a layer, if any, and a wrapping command, if any.
func (b benchmark) measure(program, layer string, wrapper ...string) ([]row, error) {
	driver, err := filepath.Abs(b.driver)
	if err != nil {
		return nil, err
	}
	args := append(wrapper, program, strconv.Itoa(b.iterations))
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "OCL_ICD_VENDORS="+driver), os.Stderr
	if layer != "" {
		cmd.Env = append(cmd.Env, "OPENCL_LAYERS="+layer)
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	var rows []row
	for line := range strings.Lines(string(output)) {
		name, figures, _ := strings.Cut(strings.TrimSpace(line), " ")
		r := row{name: name}
		for text := range strings.SplitSeq(figures, " ") {
			figure, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return nil, fmt.Errorf("%s printed %q: %w", cmd, line, err)
			}
			r.figures = append(r.figures, figure)
		}
		rows = append(rows, r)
	}
	return rows, nil
}
