// Package estate carries a Windows process's findings past its termination, when no Go can run in it.
//
// The process has one file of entries. The core adds stacks as it meets them, and keeps an account of its findings
// ready in memory. At termination the edge adds the live objects and that account, and then each late retain and
// release. `oclproxy run` makes the report.
package estate

import (
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// Kind says what an entry holds.
type Kind uint32

// Every kind of entry.
const (
	// Stack is JSON. The first is number one.
	Stack Kind = iota + 1
	// Objects is an array of registry.Remnant. Label and History belong to the last object before them.
	Objects
	Label
	History
	Shapes
	Reclaimed
	// Account is JSON. A file without one is from a process that crashed or was killed.
	Account
	// Retain and Release hold a handle, or the address of an allocation.
	Retain
	Release
)

// Heading starts an entry.
type Heading struct {
	Kind Kind   `edge:"kind"`
	Size uint32 `edge:"size"`
}

type account struct {
	Settings settings.Settings
	Base     registry.Handle
	Report   *report.Report
	// Surveyed has the contexts whose leaks are in the report already, though their teardown may not have finished.
	Surveyed []registry.Handle
}
