package main

import (
	"fmt"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
)

// manualCommand is for `make install`. It writes one page, where cobra's own generator writes one for each command.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var page strings.Builder
			fmt.Fprintf(&page, "# OCLPROXY 1 \"\" \"oclproxy %s\"\n\n# NAME\n\noclproxy - %s\n\n", version(), cmd.Root().Short)
			page.WriteString("# SYNOPSIS\n\n**oclproxy** *COMMAND* [*FLAGS*] [*ARGS*]\n\n# COMMANDS\n\n")
			for _, sub := range cmd.Root().Commands() {
				if sub.IsAvailableCommand() {
					fmt.Fprintf(&page, "## %s\n\n%s.\n\n", sub.Name(), sub.Short)
					if _, details, found := strings.Cut(sub.Long, "\n\n"); found {
						page.WriteString(details + "\n\n")
					}
					fmt.Fprintf(&page, "```\n%s```\n\n", sub.UsageString())
				}
			}
			page.WriteString("# ENVIRONMENT\n\n")
			for _, f := range settingFlags {
				fmt.Fprintf(&page, "**%s**\n: %s\n\n", f.variable, f.usage)
			}
			_, err := cmd.OutOrStdout().Write(md2man.Render([]byte(page.String())))
			return err
		},
	}
}
