package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

const canInspect = false

func adaptToSystem(*cobra.Command) {
	// Cobra refuses to be started from Explorer, but a shortcut may well hold `oclproxy run`.
	if len(os.Args) > 1 {
		cobra.MousetrapHelpText = ""
	}
}

// expandWildcards does what Windows's shells leave to each program. A bracket is part of a name there.
func expandWildcards(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(strings.ReplaceAll(pattern, "[", "[[]"))
		if len(matches) == 0 {
			matches = []string{pattern} // reading it says what is wrong
		}
		paths = append(paths, matches...)
	}
	return paths
}
