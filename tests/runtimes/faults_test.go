package runtimes_test

import (
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// The program checks the error codes itself.
func TestFaultsAreRefusedAndLoggedOncePerSite(t *testing.T) {
	program := rig.Program(t, "faults.c")
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		t.Parallel()
		for _, name := range rig.Cases(t, program) {
			t.Run(name, func(t *testing.T) {
				result := bare.Proxied().Succeed(t, program, name)
				wantLog(t, result, strings.Split(strings.TrimSpace(result.Stdout), "\n")...)
			})
		}
	})
}

// wantLog checks that standard error has one line for each function|kind|label, and nothing else.
func wantLog(t *testing.T, result rig.Result, sites ...string) {
	t.Helper()
	log := result.Log()
	if len(log) != len(sites) || strings.Count(result.Stderr, "\n") != len(sites) {
		t.Fatalf("want %d lines on standard error\n%s", len(sites), result)
	}
	for i, site := range sites {
		words := strings.Split(site, "|")
		rest, startsRight := strings.CutPrefix(log[i], words[0])
		if !startsRight || slices.ContainsFunc(words[1:], func(word string) bool { return !strings.Contains(rest, word) }) {
			t.Errorf("line %q does not name %q", log[i], words)
		}
	}
}
