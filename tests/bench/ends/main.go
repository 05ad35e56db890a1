// Command ends prints how long an idle program takes to exit, without the proxy and with it.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"
)

const rounds = 21

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 {
		log.Fatal("usage: ends LIBOCLPROXY PROGRAM VENDOR...")
	}
	proxy, program := os.Args[1], os.Args[2]
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "ms from the end of main\tbare\twith the proxy\tadded\t")
	for _, vendor := range os.Args[3:] {
		var bare, proxied []float64
		for range rounds {
			bare = append(bare, timeExit(program, "OCL_ICD_VENDORS="+vendor))
			proxied = append(proxied, timeExit(program, "OCL_ICD_VENDORS="+proxy, "OCL_PROXY_VENDORS="+vendor))
		}
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t\n", filepath.Base(vendor), median(bare), median(proxied), median(proxied)-median(bare))
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

func timeExit(program string, env ...string) (milliseconds float64) {
	cmd := exec.Command(program)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := cmd.Output()
	ended := time.Now()
	var returned int64
	if err == nil {
		_, err = fmt.Sscan(string(output), &returned)
	}
	if err != nil {
		log.Fatalf("%s with %q: %v", program, env, err)
	}
	return ended.Sub(time.Unix(0, returned)).Seconds() * 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
