// Package cltest fails a test that leaves OpenCL objects open. Each test checks only its own, so it works with t.Parallel.
package cltest

import (
	"testing"

	"oclproxy.example/oclproxy/cl"
)

// Context gives a test a context of its own, on some devices or else on the first that there is.
func Context(t testing.TB, devices ...*cl.Device) *cl.Context {
	t.Helper()
	if len(devices) == 0 {
		all, err := cl.Devices(cl.AnyDevice)
		if err != nil {
			t.Fatal(err)
		}
		devices = all[:1]
	}
	context, err := cl.NewContext(devices...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := context.Close(); err != nil {
			t.Error(err)
		}
	})
	return Scope(t, context)
}

// Scope gives a test a scope of a shared context. What is still open in it when the test ends fails the test, with
// where it was made, and is closed.
func Scope(t testing.TB, shared *cl.Context) *cl.Context {
	scope := shared.Scope()
	t.Cleanup(func() {
		if err := scope.Leaks(); err != nil {
			t.Error(err)
		}
		if err := scope.Close(); err != nil {
			t.Error(err)
		}
	})
	return scope
}
