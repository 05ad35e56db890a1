//go:build !wine

package scripted_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const environmentCases program = "scripted_environment.c"

func TestTheProgramCanChooseItsDefaultPlatform(t *testing.T) {
	bare := rig.On(rig.Vendors(rig.Driver(t, "a"), rig.Driver(t, "b"))...).Scripted("NAME_a=A", "NAME_b=B")
	rig.WithAndWithoutProxy(t, bare, func(t *testing.T, setup rig.Setup) {
		first, _ := environmentCases.succeedQuietly(t, setup, "print_default_platform")
		second, _ := environmentCases.succeedQuietly(t, setup, "choose_second_platform")
		if both := first.Stdout + second.Stdout; both != "A\nB\n" && both != "B\nA\n" {
			t.Errorf("the first and second platforms are %q", both)
		}
	})
}

func TestSettingsAreReadFromAnEnvironmentThatHasMoved(t *testing.T) {
	result, _ := environmentCases.succeedQuietly(t, withVendors(rig.Driver(t, "b")), "set_title")
	rig.ExpectEqual(t, "the platform", result.Stdout, "B\n")
}

// Go refuses to start with this value, which lacks the "iB".
func TestGoSettingsAreTheProgramsAlone(t *testing.T) {
	const limit = "GOMEMLIMIT=1G"
	program, want := rig.Program(t, string(environmentCases)), rig.Result{Stdout: "Test driver\n1G\n"}
	rig.ExpectEqual(t, "set for the program", proxied(t).Run(t, "env", limit, program, "print_memory_limit"), want)
}
