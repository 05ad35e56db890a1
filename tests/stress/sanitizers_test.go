package stress_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

var sanitize = []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}

// sanitizedEdge builds the edge by the Makefile's own rule, and puts the core beside it.
func sanitizedEdge(t *testing.T) string {
	folder := t.TempDir()
	edge := filepath.Join(folder, filepath.Base(rig.ProxyFile))
	build := exec.Command("make", "-C", rig.Path(), edge, "EDGE="+edge, "CFLAGS=-O1 "+strings.Join(sanitize, " "))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	const core = "liboclproxy-core.so"
	if err := os.Symlink(rig.Product(t, "lib/"+core), filepath.Join(folder, core)); err != nil {
		t.Fatal(err)
	}
	return edge
}

// These programs leak on purpose, and ASan would try to unmap the signal stack that LLVM gives a thread.
const asanOptions = "ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0"

// through has the OpenCL loader see only this edge.
func through(edge string, bare rig.Setup) rig.Setup {
	return bare.With("OCL_ICD_VENDORS="+edge, "OCL_PROXY_VENDORS="+bare.Runtimes[0].Library, rig.Patient, asanOptions)
}

func TestEdgeUnderSanitizers(t *testing.T) {
	edge := sanitizedEdge(t)
	t.Run("threads", func(t *testing.T) { race(t, through(edge, rig.OnDriver(t)).With(worker), 2*time.Second, sanitize...) })
	t.Run("steps", func(t *testing.T) {
		for _, ending := range endings {
			result, _ := through(edge, rig.OnDriver(t)).Recorded(t, rig.Program(t, "stress_steps.c", sanitize...), ending)
			rig.RequireQuietEnding(t, result)
		}
	})
	pocl := through(edge, rig.On(rig.PoCL))
	for _, source := range []string{"crossing_objects.c", "crossing_callbacks.c", "crossing_extensions.c", "faults.c"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			program := rig.Program(t, source, sanitize...)
			for _, name := range rig.Cases(t, program) {
				pocl.Succeed(t, program, name)
			}
		})
	}
	t.Run("scripted_extensions.c", func(t *testing.T) {
		t.Parallel()
		program := rig.Program(t, "scripted_extensions.c", sanitize...)
		for _, name := range rig.Cases(t, program) {
			setup, _ := through(edge, rig.OnDriver(t)).Recording(t)
			if name == "command_buffer_without_properties" || name == "mutable_dispatch_by_chain" {
				setup = setup.Scripted("COMMAND_BUFFER=0.9.0", "MUTABLE_DISPATCH=0.9.1")
			}
			setup.Succeed(t, program, name)
		}
	})
	t.Run("ending_late.c", func(t *testing.T) {
		t.Parallel()
		for _, name := range []string{
			"handler_older_than_runtime", "handler_joins_worker", "exit_on_thread_new_to_opencl", "exit_on_main_thread_new_to_opencl",
		} {
			rig.RequireQuietEnding(t, pocl.Run(t, rig.Program(t, "ending_late.c", sanitize...), name), "finished")
		}
	})
}
