package main

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/inspect"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
)

func psCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "ps [PID...]", Short: "List your processes that can be inspected",
		RunE: func(cmd *cobra.Command, chosen []string) error {
			pids, err := inspect.Listening()
			if err != nil {
				return err
			}
			if len(chosen) > 0 {
				pids = slices.DeleteFunc(pids, func(pid int) bool { return !slices.Contains(chosen, strconv.Itoa(pid)) })
			}
			var reports []*report.Report
			for _, pid := range pids {
				switch r, err := inspect.Ask(pid); {
				case errors.Is(err, inspect.ErrRefused), errors.Is(err, inspect.ErrNotListening):
				case err != nil:
					say(err)
				case len(r.Processes) == 1:
					reports = append(reports, r)
				}
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), merge.Reports(reports...))
			}
			return printProcesses(cmd.OutOrStdout(), reports)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one report of them all, for 'oclproxy report'")
	return cmd
}

func printProcesses(out io.Writer, reports []*report.Report) error {
	row, flush := newTable(out, "PID\tUP\tOBJECTS\tBYTES\tRECLAIMED\tREFUSED\tPROGRAM")
	for _, r := range reports {
		process := r.Processes[0]
		objects, bytes := liveTotals(r)
		row("%d\t%v\t%d\t%d\t%d\t%d\t%s", process.PID, time.Since(process.Started).Round(time.Second),
			objects, bytes, r.Totals.Reclaimed, r.Totals.Refused, report.Printable(process.Program))
	}
	return flush()
}
