package linker

/*
#include <link.h>
#include <pthread.h>

int oclproxy_visit_module(struct dl_phdr_info *, size_t, void *);

// A fork during dl_iterate_phdr leaves the linker locked in the child, so fork waits for the proxy's own.
static pthread_mutex_t iterating = PTHREAD_MUTEX_INITIALIZER;
static void lock(void) { pthread_mutex_lock(&iterating); }
static void unlock(void) { pthread_mutex_unlock(&iterating); }
static void guard_fork(void) { pthread_atfork(lock, unlock, unlock); }

static void iterate(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data) {
	lock();
	dl_iterate_phdr(visit, data);
	unlock();
}

static void visit_all(void *visitor) { iterate(oclproxy_visit_module, visitor); }

static int copy_first(struct dl_phdr_info *info, size_t size, void *to) { return *(struct dl_phdr_info *)to = *info, 1; }

static struct dl_phdr_info first(void) {
	struct dl_phdr_info info;
	iterate(copy_first, &info);
	return info;
}
*/
import "C"

import (
	"runtime/cgo"
	"sync"
	"unsafe"
)

var guardFork = sync.OnceFunc(func() { C.guard_fork() })

func iterate(visit visitor) {
	guardFork()
	handle := cgo.NewHandle(visit)
	defer handle.Delete()
	C.visit_all(unsafe.Pointer(&handle))
}

// Counts gives how many modules have ever been loaded and unloaded.
func Counts() (loaded, unloaded uint64) {
	guardFork()
	info := C.first()
	return uint64(info.dlpi_adds), uint64(info.dlpi_subs)
}
