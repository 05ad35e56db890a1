// Core is the library that makes every decision for the edge. It has one entry, and api.Call says what passes through it.
package main

import "C"

import (
	"unsafe"

	"oclproxy.example/oclproxy/icd/api"
)

func main() {}

//export oclproxy_core
func oclproxy_core(call unsafe.Pointer) {
	switch c := (*api.Call)(call); {
	case c.Stage == api.StageStart:
		start(c)
	case c.Stage == api.StageJoin:
		c.Caller = join()
	case c.Ending && (c.Stage == api.StageBefore || c.Stage == api.StageSweep || c.Stage == api.StageResume):
		relay(c)
	default:
		c.Ending = false // a callback stays on its thread
		threadOf(c.Caller).step(c)
	}
}
