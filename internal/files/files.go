// Package files reads and writes the files that users name.
package files

import (
	"cmp"
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is a text that is longer than its limit.
var ErrTooLarge = errors.New("too large")

// ReadText gives UTF-8 without a byte order mark, from any encoding that starts with one.
func ReadText(file io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if err == nil && len(text) > limit {
		return nil, ErrTooLarge
	}
	return text, err
}

// Replace writes a regular file all at once. A device, a pipe or a link is written to, since a rename would destroy it.
func Replace(path string, content []byte) error {
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
		Apart(func() { err = maybe.WriteFile(path, content, 0o666) })
		return err
	}
	return write(path, os.O_TRUNC, content)
}

// Append keeps no descriptor open, because the host may close it and give its number to something else.
func Append(path string, content []byte) error { return write(path, os.O_APPEND, content) }

func write(path string, mode int, content []byte) error {
	// A pipe that nobody reads would never open.
	file, err := os.OpenFile(path, mode|os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return err
	}
	if err = syscall.SetNonblock(descriptor(file.Fd()), false); err == nil {
		Apart(func() { _, err = file.Write(content) })
	}
	return cmp.Or(err, file.Close())
}

// Apart writes on one of Go's own threads. A closed pipe or a limit on file sizes raises a signal on the thread that
// writes, and only those are sure to block it.
func Apart(write func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		write()
	}()
	<-done
}
