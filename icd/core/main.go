// Core is the library that makes every decision for the edge. It has one entry, and api.Call says what passes through it.
package main

import "C"

import (
	"unsafe"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/loader"
)

func main() {}

//export oclproxy_core
func oclproxy_core(call unsafe.Pointer) {
	switch c := (*api.Call)(call); {
	case c.Stage == api.StageStart:
		start(c)
	case c.Stage == api.StageJoin:
		c.Caller = join()
	case c.Ending && (c.Stage == api.StageBefore || c.Stage == api.StageSweep):
		relay(c)
	default:
		threadOf(c.Caller).step(c)
	}
}

// relay carries a call on another thread. The exiting thread's thread-local variables have been destroyed, and
// Oclgrind corrupts the heap through them.
func relay(c *api.Call) {
	done := make(chan struct{})
	go func() {
		defer close(done)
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
	}()
	<-done
}
