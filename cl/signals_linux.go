package cl

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is the kernel's struct sigaction. Going through libc would need cgo.
type action struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

const (
	signals     = 32
	onStackFlag = 0x08000000
)

func sigaction(signal int, set, get *action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)),
		uintptr(unsafe.Pointer(get)), unsafe.Sizeof(action{}.mask), 0, 0) // it fails only for SIGKILL and SIGSTOP
}

var guard struct {
	mu    sync.Mutex // guards the rest
	calls int
	saved [signals]action
}

// guardSignals goes before a call in which a runtime may install signal handlers. LLVM's would swallow the service's
// signals and make its nil-pointer panics fatal, so they are taken out again. PoCL's for SIGFPE stays: without it a
// kernel that divides by zero ends the process, and Go does not need that signal.
func guardSignals() (restore func()) {
	guard.mu.Lock()
	defer guard.mu.Unlock()
	for signal := 1; guard.calls == 0 && signal < signals; signal++ {
		sigaction(signal, nil, &guard.saved[signal])
	}
	guard.calls++
	return restoreSignals
}

func restoreSignals() {
	guard.mu.Lock()
	defer guard.mu.Unlock()
	guard.calls--
	const ignored = 1
	goHandler := guard.saved[unix.SIGSEGV].handler
	for signal := 1; signal < signals; signal++ {
		var now action
		switch sigaction(signal, nil, &now); {
		// The last two are the service's own doing, through os/signal.
		case now.handler == guard.saved[signal].handler, now.handler == goHandler, now.handler <= ignored:
		case signal == int(unix.SIGFPE):
			now.flags |= onStackFlag
			sigaction(signal, &now, nil)
		default:
			sigaction(signal, &guard.saved[signal], nil)
		}
	}
}
