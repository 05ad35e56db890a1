package main

import (
	"fmt"
	"os"
	"path/filepath"

	"oclproxy.example/oclproxy/internal/settings"
)

// A marker is the path of a file that stays empty until the proxy loads.
type marker string

func newMarker() (marker, error) {
	// The program may change its working directory.
	folder, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, "oclproxy-run-")
	if err != nil {
		return "", fmt.Errorf("%w: set %s to a writable folder", err, tempVariable)
	}
	return marker(file.Name()), file.Close()
}

func (m marker) variable() string { return settings.RunMarker + "=" + string(m) }

// touched also holds for a marker that the program removed, which says nothing either way.
func (m marker) touched() bool {
	info, err := os.Stat(string(m))
	return err != nil || info.Size() > 0
}

func (m marker) remove() { _ = os.Remove(string(m)) }

// touchOuterMarker tells an enclosing run, whose marker this run hid from the proxy. There may be none, or none any more.
func touchOuterMarker() { _ = os.Truncate(os.Getenv(settings.RunMarker), 1) }
