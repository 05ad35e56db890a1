package settings

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// privileged reports whether the kernel started the process in secure mode: setuid, setgid or with capabilities.
var privileged = sync.OnceValue(func() bool {
	const atSecure = 23
	vector, _ := unix.Auxv()
	return slices.Contains(vector, [2]uintptr{atSecure, 1})
})
