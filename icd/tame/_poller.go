// This file takes the place of runtime/netpoll_epoll.go when the core is built. Go's own poller keeps two descriptors,
// and ends the process if the host closes them. The core needs a poller only to sleep until its next timer.

//go:build linux

package runtime

import "internal/runtime/atomic"

var pollerWoken uint32

func netpollinit() {}

func netpollIsPollDescriptor(fd uintptr) bool { return false }

// Package os then uses the file without the poller, as it does a regular one.
func netpollopen(fd uintptr, pd *pollDesc) uintptr { return _ENOSYS }

func netpollclose(fd uintptr) uintptr { return 0 }

func netpollarm(pd *pollDesc, mode int) {}

func netpollBreak() {
	if atomic.Xchg(&pollerWoken, 1) == 0 {
		futexwakeup(&pollerWoken, 1)
	}
}

func netpoll(delay int64) (gList, int32) {
	if delay != 0 {
		futexsleep(&pollerWoken, 0, delay)
		atomic.Store(&pollerWoken, 0)
	}
	return gList{}, 0
}
