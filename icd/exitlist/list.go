//go:build linux

// Package exitlist holds a runtime's exit handlers and destructors back until the program and teardown are done.
package exitlist

/*
#include <stdint.h>
#include <unistd.h>

int __cxa_atexit(void (*)(void *), void *, void *);

static int add_handler(uintptr_t handler, uintptr_t argument, uintptr_t module) {
	return __cxa_atexit((void (*)(void *))handler, (void *)argument, (void *)module);
}
*/
import "C"

import (
	"errors"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/internal/foreign"
)

// AddHandler registers a C function to run at exit, or earlier if the module with that DSO handle is unloaded.
func AddHandler(handler, argument, module uintptr) bool {
	return C.add_handler(C.uintptr_t(handler), C.uintptr_t(argument), C.uintptr_t(module)) == 0
}

// block and entry mirror glibc's private stdlib/exit.h. Blocks are chained newest first, and filled from the front.
type block struct {
	next    uintptr
	used    uintptr
	entries [32]entry
}

type entry struct {
	flavor   uintptr
	function uintptr // mangled, so only glibc can call it
	argument uintptr
	module   uintptr
}

const (
	flavorIdle = 1 // in use, does nothing
	flavorCxa  = 4
)

// placeholder is the DSO handle of entries that this package adds in order to find or overwrite them.
var placeholder = uintptr(unsafe.Pointer(new(uintptr)))

func addPlaceholder() bool { return AddHandler(uintptr(C.getpid), 0, placeholder) }

// ErrUnrecognized means that the C library does not keep its exit list as glibc 2.36 does, or will not show it.
var ErrUnrecognized = errors.New("the C library's exit list was not found")

// list is glibc's pointer to the newest block.
type list struct{ head *uintptr }

// Available gives ErrUnrecognized if this process could not hold a runtime back.
func Available() error {
	_, err := findList()
	return err
}

// findList adds a probe, and searches libc's data for a pointer that leads to it.
func findList() (list, error) {
	all := linker.Modules()
	at := slices.IndexFunc(all, func(m linker.Module) bool { return isLibc(m.Name()) })
	if at < 0 || !addPlaceholder() {
		return list{}, ErrUnrecognized
	}
	libc := all[at]
	for _, words := range libc.Data() {
		for i, word := range words {
			if word >= uintptr(os.Getpagesize()) && word < 1<<48 && word%unsafe.Alignof(block{}) == 0 && leadsToProbe(word, libc) {
				found := list{&words[i]}
				found.take(func(module uintptr) bool { return module == placeholder })
				return found, nil
			}
		}
	}
	return list{}, ErrUnrecognized
}

// leadsToProbe reports whether an address starts a chain of blocks that has the probe and ends in libc's own block.
func leadsToProbe(address uintptr, libc linker.Module) bool {
	const patience = 4 // blocks that other threads might have added since the probe
	probed := false
	for steps := 0; probed || steps < patience; steps++ {
		var b block
		if !read(address, &b) || b.used > uintptr(len(b.entries)) {
			return false
		}
		for _, e := range b.entries[:b.used] {
			probed = probed || e.flavor == flavorCxa && e.module == placeholder
		}
		if b.next == 0 {
			return probed && libc.Contains(address)
		}
		address = b.next
	}
	return false
}

// read copies a block from an address that may not be mapped.
func read(address uintptr, b *block) bool {
	const size = int(unsafe.Sizeof(*b))
	to := unix.Iovec{Base: (*byte)(unsafe.Pointer(b))}
	to.SetLen(size)
	n, err := unix.ProcessVMReadv(unix.Gettid(), []unix.Iovec{to}, []unix.RemoteIovec{{Base: address, Len: size}}, 0)
	return err == nil && n == size
}

// handlers yields the entries that have a DSO handle, in the order in which they would run. Only the exiting thread
// removes blocks, so it can walk them without glibc's lock.
func (l list) handlers(yield func(*entry) bool) {
	for b := foreign.At[block](*l.head); b != nil; b = foreign.At[block](b.next) {
		for i := int(b.used) - 1; i >= 0; i-- {
			if e := &b.entries[i]; e.flavor == flavorCxa && !yield(e) {
				return
			}
		}
	}
}

// take copies out the handlers of some modules, in the order in which they would run, and leaves idle entries.
func (l list) take(chosen func(module uintptr) bool) (taken []entry) {
	for e := range l.handlers {
		if chosen(e.module) {
			taken = append(taken, *e)
			e.flavor = flavorIdle
		}
	}
	return taken
}

// restore makes handlers the next to run.
func (l list) restore(handlers []entry) {
	for range handlers {
		addPlaceholder()
	}
	for e := range l.handlers {
		if len(handlers) == 0 {
			return
		}
		if e.module == placeholder {
			*e, handlers = handlers[0], handlers[1:]
		}
	}
}
