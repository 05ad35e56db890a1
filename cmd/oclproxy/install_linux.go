package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/report"
)

func installCommand() *cobra.Command {
	var asLayer bool
	cmd := planCommand(func(folder string) (*install.Plan, error) {
		proxy, err := findProxy()
		if err != nil {
			return nil, err
		}
		return install.Install(folder, proxy, asLayer)
	})
	cmd.Use, cmd.Short = "install", "Protect every OpenCL program on this machine"
	cmd.Long = cmd.Short + `.

It moves the drivers' files in the vendors folder behind the proxy, and keeps a record. Run it again after adding or
upgrading a driver. The folder then names oclproxy's libraries where they are now, so uninstall before moving them.`
	cmd.Flags().BoolVar(&asLayer, "layer", false, "add the proxy as a layer, in the layers folder beside the vendors folder, and move nothing")
	return cmd
}

func uninstallCommand() *cobra.Command {
	cmd := planCommand(install.Uninstall)
	cmd.Use, cmd.Short = "uninstall", "Undo install"
	return cmd
}

func planCommand(makePlan func(folder string) (*install.Plan, error)) *cobra.Command {
	var folder string
	var dryRun bool
	cmd := &cobra.Command{Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		if folder == "" {
			return errors.New("--vendors-dir is empty")
		}
		unlock, err := install.Lock(folder)
		if err != nil {
			return err
		}
		defer unlock()
		plan, err := makePlan(folder)
		if err != nil {
			return err
		}
		tell := func(text string) { _, _ = fmt.Fprintln(cmd.OutOrStdout(), report.Printable(text)) }
		if dryRun {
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
	}}
	cmd.Flags().StringVar(&folder, "vendors-dir", loader.SystemVendors, "the OpenCL loader's `FOLDER` of .icd files")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would change, and change nothing")
	return cmd
}
