//go:build !wine

package reclaiming_test

import (
	"fmt"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestLeakDemoShowsTheSaving(t *testing.T) {
	demo := rig.Program(t, rig.Path("examples/demo/demo-leak.c"))
	cost := func(setup rig.Setup) (bytes int) {
		result := setup.Succeed(t, demo)
		if _, err := fmt.Sscan(result.Stdout, &bytes); err != nil || !strings.HasSuffix(result.Stdout, "the same timestamp\n") {
			t.Fatal(result)
		}
		return bytes
	}
	if bare, proxied := cost(rig.On(rig.PoCL)), cost(rig.On(rig.PoCL).Proxied()); 4*proxied > bare {
		t.Errorf("a leaked event costs %d bytes with the proxy, and %d without", proxied, bare)
	}
}
