// Command oclproxy runs OpenCL programs through the proxy.
package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/report"
)

// Statuses that shells and wrappers such as env(1) keep apart from a program's own.
const (
	statusOwnFailure = 125
	statusCannotRun  = 126
	statusNotFound   = 127
)

func main() {
	root := &cobra.Command{
		Use:           "oclproxy",
		Short:         "Keep a program's OpenCL lifetime bugs away from the driver",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(runCommand(), reportCommand(), versionCommand())
	root.AddCommand(installCommand(), uninstallCommand(), doctorCommand(), probeCommand())
	adaptToSystem(root)
	if err := root.Execute(); err != nil {
		say(err)
		if failure, ok := errors.AsType[startError](err); ok {
			os.Exit(failure.status())
		}
		os.Exit(statusOwnFailure)
	}
}

// say keeps a message on one line and its escapes as text, since it may quote a file.
func say(message any) {
	fmt.Fprintln(os.Stderr, "oclproxy:", report.Printable(strings.TrimSpace(layout.ReplaceAllString(fmt.Sprint(message), " "))))
}

var layout = regexp.MustCompile(`[\n\t]+`)
