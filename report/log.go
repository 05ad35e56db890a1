// Package report tells the user what the proxy found.
package report

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"

	"oclproxy.example/oclproxy/internal/files"
	"oclproxy.example/oclproxy/internal/settings"
)

// Log writes one line for each message. It is safe for concurrent use.
type Log struct {
	write  func(line string)
	said   sync.Map
	broken atomic.Bool
}

// NewLog makes a log that hands each line to write.
func NewLog(write func(line string)) *Log { return &Log{write: write} }

// Printf logs a message. Control characters in it are spelled out, since it may quote a label or a file.
func (l *Log) Printf(format string, args ...any) {
	l.write(Printable(fmt.Sprintf(format, args...)))
}

// Block logs text that is Printable already, line by line, in one piece.
func (l *Log) Block(text string) { l.write(text) }

// Once logs a message unless it has been logged already.
func (l *Log) Once(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); l.first(message) {
		l.Printf("%s", message)
	}
}

func (l *Log) first(key any) bool {
	if _, said := l.said.Load(key); said {
		return false
	}
	_, said := l.said.LoadOrStore(key, true)
	return !said
}

// Recover, when deferred, logs a panic in place of letting it end the host, and then calls after unless it is nil.
func (l *Log) Recover(after func()) {
	if cause := recover(); cause != nil {
		l.Panicked(cause)
		if after != nil {
			after()
		}
	}
}

// Panicked logs a panic that has been recovered.
func (l *Log) Panicked(cause any) {
	l.broken.Store(true)
	l.Printf("internal error, so nothing will be torn down: %v; please report it with this: %s", cause, debug.Stack())
}

// Broken reports whether there has been a panic, after which the graph cannot be trusted.
func (l *Log) Broken() bool { return l.broken.Load() }

// Site is the place from which the program made a call.
type Site interface {
	// Key is the same for the same place.
	Key() uintptr
	String() string
}

// Destination gives the writer for a Log that goes to a file, or to standard error if the path is empty.
func Destination(path string) func(line string) {
	var complain sync.Once
	return func(line string) {
		if path != "" {
			err := files.Append(settings.ExpandPID(path), prefixed(line))
			if err == nil {
				return
			}
			complain.Do(func() { toStandardError(fmt.Sprintf("%s cannot be written: %v", settings.LogVariable, err)) })
		}
		toStandardError(line)
	}
}

func prefixed(line string) []byte { return []byte("oclproxy: " + line + "\n") }

// os.Stderr would end the process on a closed pipe.
func toStandardError(line string) {
	files.Apart(func() { _, _ = syscall.Write(syscall.Stderr, prefixed(line)) })
}
