package main

import (
	"errors"
	"os"

	"oclproxy.example/oclproxy/report"
)

// Windows has no access(2), so these try it.

func canRead(path string) error { return canOpen(path, os.O_RDONLY) }

func canWrite(path string) error { return canOpen(path, os.O_WRONLY) }

func canOpen(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return report.RootCause(err)
	}
	return file.Close()
}

func canWriteIn(folder string) error {
	file, err := os.CreateTemp(folder, ".oclproxy-")
	if err != nil {
		return report.RootCause(err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
