package rig

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// ExpectEqual takes an empty slice for a nil one.
func ExpectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// ExpectOneLine expects the proxy to have logged exactly one line, which holds all these parts.
func ExpectOneLine(t *testing.T, result Result, parts ...string) {
	t.Helper()
	log := result.Log()
	if len(log) != 1 {
		t.Fatalf("the proxy logged %d lines, want 1\n%s", len(log), result)
	}
	for _, part := range parts {
		if !strings.Contains(log[0], part) {
			t.Errorf("%q does not mention %q", log[0], part)
		}
	}
}

// ExpectAbort expects the program to have aborted, with this text on standard error.
func ExpectAbort(t *testing.T, result Result, reason string) {
	t.Helper()
	if !result.Aborted() || !strings.Contains(result.Stderr, reason) {
		t.Errorf("want an abort that says %q, got %s", reason, result)
	}
}

// WithAndWithoutProxy is for correct programs. The bare run shows that the test's expectations are the runtime's.
func WithAndWithoutProxy(t *testing.T, bare Setup, test func(*testing.T, Setup)) {
	t.Run("bare", func(t *testing.T) { test(t, bare) })
	t.Run("proxied", func(t *testing.T) { test(t, bare.Proxied()) })
}
