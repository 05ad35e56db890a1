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

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/loader"
)

func serve(c *api.Call) {
	if c.Ending && (c.Stage == api.StageBefore || c.Stage == api.StageSweep || c.Stage == api.StageResume) {
		relay(c)
		return
	}
	c.Ending = false // a callback stays on its thread
	threadOf(c.Caller).step(c)
}

// relay carries a call on another thread. The exiting thread's thread-local variables have been destroyed, and
// Oclgrind corrupts the heap through them.
func relay(c *api.Call) {
	done := make(chan struct{})
	C.meet()
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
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
