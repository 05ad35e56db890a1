package main

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/spf13/cobra"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FLAGS] [--] PROGRAM [ARGS]",
		Short: "Run a program and its children through the proxy",
		Long: `Run a program and its children through the proxy, on the OpenCL runtimes that they would see without it.

` + howRunEnds + ` Otherwise the status is
127 if the program was not found, 126 if it could not be run, and 125 if oclproxy itself failed.`,
		Example:               "  oclproxy run -- clinfo --list\n  oclproxy run --strict --report report.json -- ./program",
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a program: oclproxy run [FLAGS] [--] PROGRAM [ARGS]")
			}
			ending, err := runProxied(args)
			if err == nil {
				endLike(ending)
			}
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().SortFlags = false
	addSettingFlags(cmd.Flags())
	return cmd
}

func runProxied(args []string) (ending syscall.WaitStatus, _ error) {
	proxy, err := findProxy()
	if err != nil {
		return ending, err
	}
	// From here on, no signal that can be passed on ends this process before it has removed the marker.
	signals, err := catchSignals()
	if err != nil {
		return ending, err
	}
	marker, err := newMarker()
	if err != nil {
		return ending, err
	}
	defer marker.remove()

	ending, err = supervise(args, append(loaderEnvironment(proxy), marker.variable()), signals)
	if err != nil {
		return ending, err
	}
	if marker.touched() {
		touchOuterMarker()
	} else {
		say(fmt.Sprintf("%s never reached the proxy: it may have made no OpenCL call, reset its environment, %s",
			args[0], unreachedCauses))
	}
	return ending, nil
}
