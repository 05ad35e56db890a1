//go:build unix

package files

type descriptor = int
