// Package scripted_test runs the proxy on the test driver, for what real runtimes cannot show.
package scripted_test

import (
	"testing"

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
	return setup.Recorded(t, rig.Program(t, string(p)), name)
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
	rig.ExpectEqual(t, "standard error", result.Stderr, "")
	return result, record
}

func proxied(t *testing.T, script ...string) rig.Setup {
	t.Helper()
	return rig.OnDriver(t, script...).Proxied()
}
