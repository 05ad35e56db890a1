//go:build !linux

package cl

func guardSignals() (restore func()) { return func() {} }
