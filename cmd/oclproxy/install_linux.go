package main

import (
	"errors"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/loader"
)

func systemInstallCommand() *cobra.Command {
	var asLayer bool
	cmd := planCommand(func(folder string) (*install.Plan, error) {
		proxy, err := findProxy()
		if err != nil {
			return nil, err
		}
		return install.Install(folder, proxy, asLayer)
	})
	cmd.Long = `It moves the drivers' files in the vendors folder behind the proxy, and keeps a record. Run it again after adding or
upgrading a driver. The folder then names oclproxy's libraries where they are now, so uninstall before moving them.`
	cmd.Flags().BoolVar(&asLayer, "layer", false, "add the proxy as a layer, in the layers folder beside the vendors folder, and move nothing")
	return cmd
}

func systemUninstallCommand() *cobra.Command { return planCommand(install.Uninstall) }

func planCommand(makePlan func(folder string) (*install.Plan, error)) *cobra.Command {
	var folder string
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
		return carryOut(cmd, plan)
	}}
	cmd.Flags().StringVar(&folder, "vendors-dir", loader.SystemVendors, "the OpenCL loader's `FOLDER` of .icd files")
	return cmd
}
