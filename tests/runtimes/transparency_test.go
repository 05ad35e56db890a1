package runtimes_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestHandlesCrossUnnoticed(t *testing.T) {
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		t.Parallel()
		for _, source := range []string{"crossing_objects.c", "crossing_callbacks.c", "crossing_extensions.c"} {
			program := rig.Program(t, source)
			for _, name := range rig.Cases(t, program) {
				t.Run(name, func(t *testing.T) {
					wantSame(t, bare.Succeed(t, program, name), bare.Proxied().Run(t, program, name))
				})
			}
		}
	})
}

func TestProxyIsReached(t *testing.T) {
	program := rig.Program(t, "opens_loader.c")
	commands := map[string][]string{
		"through dlopen":  {program},
		"in a grandchild": {"sh", "-c", `cd / && sh -c '"$0"; exit' "$0"; exit`, program},
		"in a nested run": {rig.Product(t, "bin/oclproxy"), "run", program},
	}
	for _, loader := range rig.Loaders() {
		bare := rig.Setup{Runtimes: []rig.Runtime{rig.PoCL}, Loader: loader}
		if got := bare.Succeed(t, program).Stdout; got != "bare\n" {
			t.Fatalf("without the proxy, the program printed %q", got)
		}
		for name, command := range commands {
			t.Run(loader.Name+"/"+name, func(t *testing.T) {
				if got := bare.Proxied().Run(t, command[0], command[1:]...); got != (rig.Result{Stdout: "proxied\n"}) {
					t.Error(got)
				}
			})
		}
	}
}

func TestStatusIsKept(t *testing.T) {
	program := rig.Program(t, "leaves_with_status.c")
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		for _, name := range rig.Cases(t, program) {
			if got := bare.Proxied().Run(t, program, name); got != (rig.Result{Stdout: "1", Status: 7}) {
				t.Errorf("%s: %v", name, got)
			}
		}
	})
}
