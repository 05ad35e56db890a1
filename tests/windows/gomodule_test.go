//go:build wine

package windows_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestPackageCL(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "program.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, rig.Path("tests/programs/windows_go/main.go"))
	build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// A late driver calls back from a thread of its own.
	setup := rig.On().With(rig.Patient, "OCL_PROXY_VENDORS="+rig.Native(rig.Driver(t, "driver"))).Scripted("COMPLETE=2")

	for name, setup := range map[string]rig.Setup{"alone": setup, "through run": setup.Proxied()} {
		t.Run(name, func(t *testing.T) {
			result, record := setup.Recorded(t, program)
			rig.ExpectEqual(t, "leaving all open", result, rig.Result{Stdout: "[1 2 3]\n"})
			record.RequireSequence(t, "released kernel#1", "released context#1", "exit-handler")
			record.RequireOrderlyRelease(t)

			strict := setup.With("OCL_PROXY_STRICT=1")
			rig.ExpectEqual(t, "closing", strict.Run(t, program, "close"), rig.Result{Stdout: "[1 2 3]\n"})
			result = strict.Run(t, program)
			rig.ExpectEqual(t, "the strict status", result.Status, findingsStatus)
			rig.ExpectEqual(t, "summaries", strings.Count(result.Stderr, "SUMMARY"), 1)
			expectText(t, result.Stderr, "leak: 1 buffer, 12 bytes", "main.work ", "windows_go/main.go:")
		})
	}
}
