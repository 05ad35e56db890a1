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
	switch c := (*api.Call)(call); c.Stage {
	case api.StageStart:
		start(c)
	case api.StageJoin:
		c.Caller = join()
	default:
		serve(c)
	}
}
