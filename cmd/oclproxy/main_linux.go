package main

import "github.com/spf13/cobra"

const canInspect = true

func adaptToSystem(root *cobra.Command) {
	root.AddCommand(installCommand(), uninstallCommand(), doctorCommand(), probeCommand())
	root.AddCommand(psCommand(), inspectCommand(), manualCommand())
}
