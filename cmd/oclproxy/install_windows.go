package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"oclproxy.example/oclproxy/install"
)

func systemInstallCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Long: `It lists oclproxy.dll as a layer in ` + install.LayersKey + `, and needs administrator rights.
The registry then names the DLL where it is now, so uninstall before moving it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			proxy, err := findProxy()
			if err != nil {
				return err
			}
			plan, err := install.Install(proxy, filepath.Join(filepath.Dir(proxy), coreLibrary), force)
			if err != nil {
				return err
			}
			return carryOut(cmd, plan)
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "install even if other users could replace the DLLs")
	return cmd
}

func systemUninstallCommand() *cobra.Command {
	return &cobra.Command{Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		plan, err := install.Uninstall()
		if err != nil {
			return err
		}
		return carryOut(cmd, plan)
	}}
}
