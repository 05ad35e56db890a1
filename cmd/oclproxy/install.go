package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/report"
)

const dryRunFlag = "dry-run"

func installCommand() *cobra.Command {
	cmd := withDryRun(systemInstallCommand())
	cmd.Use, cmd.Short = "install", "Protect every OpenCL program on this machine"
	cmd.Long = cmd.Short + ".\n\n" + cmd.Long
	return cmd
}

func uninstallCommand() *cobra.Command {
	cmd := withDryRun(systemUninstallCommand())
	cmd.Use, cmd.Short = "uninstall", "Undo install"
	return cmd
}

func withDryRun(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool(dryRunFlag, false, "say what would change, and change nothing")
	return cmd
}

func carryOut(cmd *cobra.Command, plan *install.Plan) error {
	tell := func(text string) { _, _ = fmt.Fprintln(cmd.OutOrStdout(), report.Printable(text)) }
	if dryRun, _ := cmd.Flags().GetBool(dryRunFlag); dryRun {
		for _, step := range plan.Steps {
			tell("would " + step.Text)
		}
	} else if err := plan.Run(func(step install.Step) { tell(step.Text) }); err != nil {
		return err
	}
	for _, note := range plan.Notes {
		tell("note: " + note)
	}
	if len(plan.Steps) == 0 {
		tell("nothing to do")
	}
	return nil
}
