package guest_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const signals = "guest_signals.c"

func expectSameAsBare(t *testing.T, bare rig.Setup, name string) {
	t.Helper()
	program := rig.Program(t, signals)
	rig.ExpectEqual(t, "the result", bare.Proxied().Run(t, program, name), bare.Succeed(t, program, name))
}

// The test driver leaves signals alone, so every difference would be the proxy's.
func TestSignalsBehaveAsWithoutTheProxy(t *testing.T) {
	for _, name := range rig.Cases(t, rig.Program(t, signals)) {
		t.Run(name, func(t *testing.T) { expectSameAsBare(t, rig.OnDriver(t), name) })
	}
}

func TestRuntimesKeepTheHandlersThatTheyInstall(t *testing.T) {
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) { expectSameAsBare(t, bare, "print_dispositions") })
}
