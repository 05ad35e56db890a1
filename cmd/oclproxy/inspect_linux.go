package main

import (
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

const watchInterval = 2 * time.Second

func inspectCommand() *cobra.Command {
	var watch, asJSON bool
	cmd := &cobra.Command{
		Use: "inspect PID", Short: "Show what a running process holds, by kind and site", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pid, err := strconv.Atoi(args[0])
			if err != nil || pid <= 0 {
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
					err = writeJSON(cmd.OutOrStdout(), now)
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
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the report format, for 'oclproxy report'")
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
		count := strconv.Itoa(site.Count)
		if site.Estimated {
			count = "~" + count
		}
		row("%s\t%s\t%d\t%v\t%+.1f\t%s\t%s", report.Printable(site.Kind), count, site.Bytes,
			time.Duration(site.OldestSeconds)*time.Second, growth, report.Printable(site.MadeBy), report.Printable(place))
	}
	objects, bytes := liveTotals(now)
	row("%d objects, %d bytes; %d events reclaimed; %d calls refused\n", objects, bytes, now.Totals.Reclaimed, now.Totals.Refused)
	return flush()
}
