package main

import "github.com/spf13/cobra"

const canInspect = true

func adaptToSystem(root *cobra.Command) {
	root.AddCommand(psCommand(), inspectCommand(), manualCommand())
}

// expandWildcards leaves that to the shell.
func expandWildcards(paths []string) []string { return paths }
