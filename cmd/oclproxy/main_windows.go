package main

import (
	"os"

	"github.com/spf13/cobra"
)

const canInspect = false

func adaptToSystem(*cobra.Command) {
	// Cobra refuses to be started from Explorer, but a shortcut may well hold `oclproxy run`.
	if len(os.Args) > 1 {
		cobra.MousetrapHelpText = ""
	}
}
