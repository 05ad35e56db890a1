package rig

import (
	"slices"
	"strings"
	"testing"
)

// ownStatus is OWN_STATUS in tests/programs/ending.h.
const ownStatus = 7

// Patient keeps a busy machine from missing the deadline where nothing is stuck.
const Patient = "OCL_PROXY_DEADLINE=1m"

// PatientOnDriver is OnDriver with the proxy and Patient.
func PatientOnDriver(t testing.TB, script ...string) Setup {
	t.Helper()
	return OnDriver(t, script...).Proxied().With(Patient)
}

// EndedAsItself reports whether a program that called leave, of tests/programs/ending.h, kept its status and printed
// "stdio" and these words. Streams are flushed in no fixed order.
func (r Result) EndedAsItself(words ...string) bool {
	got, want := strings.Fields(r.Stdout), append([]string{"stdio"}, words...)
	slices.Sort(got)
	slices.Sort(want)
	return r.Status == ownStatus && slices.Equal(got, want)
}

// RequireOwnEnding fails the test unless the program EndedAsItself.
func RequireOwnEnding(t *testing.T, result Result, words ...string) {
	t.Helper()
	if !result.EndedAsItself(words...) {
		t.Fatalf("want status %d, and the output stdio and %q; got %s", ownStatus, words, result)
	}
}

// RequireQuietEnding also expects the proxy to have logged nothing.
func RequireQuietEnding(t *testing.T, result Result, words ...string) {
	t.Helper()
	RequireOwnEnding(t, result, words...)
	ExpectEqual(t, "the log", result.Log(), nil)
}
