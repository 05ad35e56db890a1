package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/doctor"
)

const probeName = "doctor-probe"

func doctorCommand() *cobra.Command {
	var d doctor.Doctor
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the OpenCL loader, the drivers and the proxy, and say how to fix them",
		Long: `Check the OpenCL loader, the drivers and the proxy, as a program started from here would find them.

Each device runs a kernel in a child process. The status is 1 if none can, and otherwise 0.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if d.Timeout <= 0 {
				return errors.New("--timeout takes a time above zero, such as 30s")
			}
			executable, err := os.Executable()
			if err != nil {
				return err
			}
			d.Out, d.Child, d.Start = cmd.OutOrStdout(), []string{executable, probeName}, startTethered
			_, d.Libraries = findProxy()
			if !d.Examine() {
				os.Exit(1)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&d.Timeout, "timeout", 30*time.Second, "take a driver to have hung after this `TIME`")
	return cmd
}

func probeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    probeName,
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE:   func(_ *cobra.Command, args []string) error { return doctor.Probe(args[0], args[1]) },
	}
}
