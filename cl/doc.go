// Package cl is OpenCL for Go programs that run for a long time. It needs no cgo, no SDK and no installation: it loads
// the vendors' runtimes itself.
//
// # Lifetimes
//
// Everything that is made has a Close method, which can be called twice and from any goroutine. It closes what was made
// from the object first: a queue's events, a program's kernels, a buffer's slices and mappings. Using something that is
// closed gives [ErrClosed]. Commands that were enqueued keep what they use. [Context.Scope] gathers what one request
// makes. What becomes unreachable without being closed is closed by the garbage collector, and logged.
//
// # Commands
//
// A command is a method of the object that it acts on, and takes a [Target]: a [Queue], or one with events to wait for
// or to record. Methods that take a context.Context wait for their command. Cancelling ends the wait, not the command,
// and Go memory that the command uses stays pinned until it ends.
//
// # Ending
//
// Go runs no exit handlers. [Main] gives a program graceful shutdown, ordered teardown and strict mode's report.
package cl
