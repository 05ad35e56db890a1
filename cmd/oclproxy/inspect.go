package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/inspect"
	"oclproxy.example/oclproxy/report"
)

func newTable(out io.Writer, heading string) (row func(format string, args ...any), flush func() error) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row = func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) } // flush has the error
	row("%s", heading)
	return row, table.Flush
}

func liveTotals(r *report.Report) (objects int, bytes uint64) {
	for _, site := range r.Sites {
		objects, bytes = objects+site.Count, bytes+site.Bytes
	}
	return objects, bytes
}

func psCommand() *cobra.Command {
	return &cobra.Command{
		Use: "ps", Short: "List your processes that can be inspected", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			pids, err := inspect.Listening()
			if err != nil {
				return err
			}
			row, flush := newTable(cmd.OutOrStdout(), "PID\tUP\tOBJECTS\tBYTES\tRECLAIMED\tREFUSED\tPROGRAM")
			for _, pid := range pids {
				r, err := inspect.Ask(pid)
				switch {
				case errors.Is(err, inspect.ErrRefused), errors.Is(err, inspect.ErrNotListening):
				case err != nil:
					say(err)
				case len(r.Processes) == 1:
					objects, bytes := liveTotals(r)
					row("%d\t%v\t%d\t%d\t%d\t%d\t%s", pid, time.Since(r.Processes[0].Started).Round(time.Second),
						objects, bytes, r.Totals.Reclaimed, r.Totals.Refused, report.Printable(r.Processes[0].Program))
				}
			}
			return flush()
		},
	}
}

const watchInterval = 2 * time.Second

func inspectCommand() *cobra.Command {
	var watch, asJSON bool
	cmd := &cobra.Command{
		Use: "inspect PID", Short: "Show what a running process holds, by kind and site", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pid, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf("%q is not a process id; `oclproxy ps` lists them", args[0])
			}
			for before := (*report.Report)(nil); ; time.Sleep(watchInterval) {
				now, err := inspect.Ask(pid)
				switch {
				case before != nil && errors.Is(err, inspect.ErrNotListening):
					say(fmt.Sprintf("process %d has ended", pid))
					return nil
				case err != nil:
				case asJSON:
					err = json.NewEncoder(cmd.OutOrStdout()).Encode(now)
				default:
					err = printSites(cmd.OutOrStdout(), now, before)
				}
				if before = now; err != nil || !watch {
					return err
				}
			}
		},
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "look again every two seconds, until the process ends")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the report format, for `oclproxy report`")
	return cmd
}

// printSites gives growth since the look before, or else since a site's oldest object was made.
func printSites(out io.Writer, now, before *report.Report) error {
	earlier := map[string]int{}
	if before != nil {
		for _, site := range before.Sites {
			earlier[site.ID] = site.Count
		}
	}
	row, flush := newTable(out, "KIND\tCOUNT\tBYTES\tOLDEST\tGROWTH/S\tMADE BY\tSITE")
	for _, site := range now.Sites {
		growth := float64(site.Count-1) / max(1, site.OldestSeconds)
		if before != nil {
			growth = float64(site.Count-earlier[site.ID]) / watchInterval.Seconds()
		}
		place := "not sampled"
		if len(site.Made) > 0 {
			place = site.Made.Site().String()
		}
		row("%s\t%s%d\t%d\t%v\t%+.1f\t%s\t%s", report.Printable(site.Kind), map[bool]string{true: "~"}[site.Estimated], site.Count, site.Bytes,
			time.Duration(site.OldestSeconds)*time.Second, growth, report.Printable(site.MadeBy), report.Printable(place))
	}
	objects, bytes := liveTotals(now)
	row("%d objects, %d bytes; %d events reclaimed; %d calls refused\n", objects, bytes, now.Totals.Reclaimed, now.Totals.Refused)
	return flush()
}
