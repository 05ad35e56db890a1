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

static void iterate(void *visitor) {
	lock();
	dl_iterate_phdr(oclproxy_visit_module, visitor);
	unlock();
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
	C.iterate(unsafe.Pointer(&handle))
}
