package runtimes_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestDemoSurvivesItsBugs(t *testing.T) {
	result := rig.On(rig.PoCL).Proxied().Succeed(t, rig.Program(t, rig.Path("examples/demo/demo.c")))
	wantLog(t, result, "clReleaseMemObject|buffer|scratch")
	_, plan, computed := strings.Cut(result.Stdout, "21 * 2 = 42")
	if !computed {
		t.Fatal(result)
	}
	for _, label := range []string{"launch", "twice", "arithmetic", "answer", "work", "demo"} {
		if !strings.Contains(plan, label) {
			t.Errorf("the plan lacks %q:%s", label, plan)
		}
	}
}
