package settings

import (
	"slices"

	"golang.org/x/sys/unix"
)

// The environment of a process that is setuid, setgid or has capabilities is not its own, and must not choose libraries.
func init() {
	const atSecure = 23
	if vector, _ := unix.Auxv(); slices.Contains(vector, [2]uintptr{atSecure, 1}) {
		Lookup = func(string) string { return "" }
	}
}
