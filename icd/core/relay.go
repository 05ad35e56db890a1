package main

/*
#include <pthread.h>

// ThreadSanitizer sees this mutex, and not Go's channels.
static void meet(void) {
	static pthread_mutex_t meeting = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&meeting);
	pthread_mutex_unlock(&meeting);
}
*/
import "C"

import (
	"runtime"
	"runtime/debug"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/loader"
)

// relay carries a call on another thread. The exiting thread's thread-local variables have been destroyed, and
// Oclgrind corrupts the heap through them.
func relay(c *api.Call) {
	done := make(chan struct{})
	C.meet()
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		debug.SetPanicOnFault(true)
		C.meet()
		actAsEdge(c)
		C.meet()
		close(done)
	}()
	<-done
	C.meet()
}

func actAsEdge(c *api.Call) {
	for t := threadOf(c.Caller); ; c.Stage = api.StageResume {
		t.step(c)
		if c.Next == api.NextReturn || c.Next == api.NextTrace {
			return
		}
		c.Result = loader.Invoke(c.Target, c.Swapped[:]...)
		if c.Next == api.NextCall {
			c.Next = api.NextReturn
			return
		}
	}
}
