//go:build soak

package gomodule_test

func init() { requests = 1_000_000 }
