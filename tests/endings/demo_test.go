package endings_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestExitDemoCrashesOnlyWithoutTheProxy(t *testing.T) {
	t.Parallel()
	demo, bare := rig.Program(t, rig.Path("examples/demo/demo-exit.c")), uncached(rig.On(rig.PoCL))
	if result := bare.Run(t, demo); result.Signal == 0 || !strings.HasSuffix(result.Stdout, "in the exit handler\n") {
		t.Errorf("without the proxy, want a crash in the exit handler; got %s", result)
	}
	if result := bare.Proxied().Succeed(t, demo); !strings.HasSuffix(result.Stdout, "which makes 42\n") {
		t.Errorf("with the proxy, want the whole count; got %s", result)
	}
}
