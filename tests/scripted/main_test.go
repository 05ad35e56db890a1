// Package scripted_test runs the proxy on the test driver, for what real runtimes cannot show.
package scripted_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A program is a source file of tests/programs.
type program string

const (
	driverCases    program = "scripted_driver.c"
	extensionCases program = "scripted_extensions.c"
	lifetimeCases  program = "scripted_lifetime.c"
	teardownCases  program = "scripted_teardown.c"
	vendorCases    program = "scripted_vendors.c"
)

// run runs one case with the driver's record on.
func (p program) run(t *testing.T, setup rig.Setup, name string) (rig.Result, rig.Record) {
	t.Helper()
	setup, record := setup.Recording(t)
	return setup.Run(t, rig.Program(t, string(p)), name), record()
}

// succeed is run for a case that must end with status 0.
func (p program) succeed(t *testing.T, setup rig.Setup, name string) (rig.Result, rig.Record) {
	t.Helper()
	result, record := p.run(t, setup, name)
	if result.Status != 0 {
		t.Fatalf("%s failed with %s%s", name, result, record)
	}
	return result, record
}

// succeedQuietly is succeed for a case that must leave standard error empty.
func (p program) succeedQuietly(t *testing.T, setup rig.Setup, name string) (rig.Result, rig.Record) {
	t.Helper()
	result, record := p.succeed(t, setup, name)
	expectEqual(t, "standard error", result.Stderr, "")
	return result, record
}

func proxied(t *testing.T, script ...string) rig.Setup {
	t.Helper()
	return rig.OnDriver(t, script...).Proxied()
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// expectOneLine expects the proxy to have logged exactly one line, which holds all these parts.
func expectOneLine(t *testing.T, result rig.Result, parts ...string) {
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

// withAndWithoutProxy is for correct programs. The bare run shows that the test's expectations are the driver's.
func withAndWithoutProxy(t *testing.T, bare rig.Setup, test func(*testing.T, rig.Setup)) {
	t.Run("bare", func(t *testing.T) { test(t, bare) })
	t.Run("proxied", func(t *testing.T) { test(t, bare.Proxied()) })
}
