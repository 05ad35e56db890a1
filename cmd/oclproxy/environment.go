package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// findProxy gives the absolute path of the library that the OpenCL loader is to open.
func findProxy() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	folder, err := libraryFolder(executable)
	if err != nil {
		return "", err
	}
	if strings.ContainsRune(folder, os.PathListSeparator) {
		return "", fmt.Errorf("the OpenCL loader would split %s at %q: move oclproxy's %s to a path without one",
			folder, os.PathListSeparator, proxyFolders)
	}
	for _, library := range []string{edgeLibrary, coreLibrary} {
		if _, err := os.Stat(filepath.Join(folder, library)); err != nil {
			return "", fmt.Errorf("%w: `go install` builds no libraries; %s", err, getLibraries)
		}
	}
	return filepath.Join(folder, edgeLibrary), nil
}
