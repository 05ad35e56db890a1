package linker

/*
#include <link.h>
#include <pthread.h>
#include <string.h>

// A fork during dl_iterate_phdr leaves the linker locked in the child, so fork waits for the proxy's own.
static pthread_mutex_t iterating = PTHREAD_MUTEX_INITIALIZER;
static void lock(void) { pthread_mutex_lock(&iterating); }
static void unlock(void) { pthread_mutex_unlock(&iterating); }
static void guard_fork(void) { pthread_atfork(lock, unlock, unlock); }

// No Go may run in the callback: it can start a thread, and that deadlocks with a dlopen that waits for this to end.
static void iterate(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data) {
	lock();
	dl_iterate_phdr(visit, data);
	unlock();
}

struct copy { char *to; size_t room, size; };

static void append(struct copy *copy, const void *from, size_t size) {
	if (copy->size + size <= copy->room) memcpy(copy->to + copy->size, from, size);
	copy->size += (size + 7) & ~7;
}

static int copy_module(struct dl_phdr_info *info, size_t unused, void *copy) {
	size_t heading[] = {info->dlpi_addr, info->dlpi_phnum, strlen(info->dlpi_name)};
	append(copy, heading, sizeof heading);
	append(copy, info->dlpi_phdr, heading[1] * sizeof *info->dlpi_phdr);
	append(copy, info->dlpi_name, heading[2]);
	return 0;
}

// Gives the room that it needed.
static size_t copy_modules(void *to, size_t room) {
	struct copy copy = {to, room, 0};
	iterate(copy_module, &copy);
	return copy.size;
}

static int copy_first(struct dl_phdr_info *info, size_t unused, void *to) { return *(struct dl_phdr_info *)to = *info, 1; }

static struct dl_phdr_info first(void) {
	struct dl_phdr_info info;
	iterate(copy_first, &info);
	return info;
}
*/
import "C"

import (
	"debug/elf"
	"slices"
	"sync"
	"unsafe"

	"oclproxy.example/oclproxy/internal/foreign"
)

var guardFork = sync.OnceFunc(func() { C.guard_fork() })

// Modules lists what is loaded, or is being loaded.
func Modules() (modules []Module) {
	guardFork()
	var words []uintptr
	for needed := 2048; needed > len(words); {
		words = make([]uintptr, needed+needed/8)
		needed = int(uintptr(C.copy_modules(unsafe.Pointer(&words[0]), C.size_t(len(foreign.Bytes(words))))) / wordSize)
		words = words[:min(needed, len(words))]
	}
	for len(words) > 0 {
		base, count, length := words[0], words[1], words[2]
		segments := unsafe.Slice((*elf.Prog64)(unsafe.Pointer(&words[3])), count)
		words = words[3+uintptr(len(foreign.Bytes(segments)))/wordSize:]
		modules = append(modules, Module{ID{string(foreign.Bytes(words)[:length]), base}, slices.Clone(segments)})
		words = words[(length+wordSize-1)/wordSize:]
	}
	return modules
}

// Counts gives how many modules have ever been loaded and unloaded.
func Counts() (loaded, unloaded uint64) {
	guardFork()
	info := C.first()
	return uint64(info.dlpi_adds), uint64(info.dlpi_subs)
}
