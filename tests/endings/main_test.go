// Package endings_test tests each way in which a process ends, unloads OpenCL or forks.
package endings_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// impatient is for where something is stuck for good.
const impatient = "OCL_PROXY_DEADLINE=300ms"

// driverExit is what the test driver records as it ends, once it has built a program.
var driverExit = rig.Record{"build-exit-handler", "exit-handler", "destructor"}

// uncached makes a runtime compile each time, which is when it is most fragile.
func uncached(setup rig.Setup) rig.Setup {
	return setup.With("POCL_KERNEL_CACHE=0", "MESA_SHADER_CACHE_DISABLE=true")
}

// onEachRuntime runs subtests in parallel, giving each a Setup with the proxy.
func onEachRuntime(t *testing.T, test func(*testing.T, rig.Setup)) {
	t.Parallel()
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		t.Parallel()
		test(t, uncached(bare).Proxied().With(rig.Patient))
	})
}

// withCout compiles a C program that also leaves the line "cout" in std::cout's buffer.
func withCout(t *testing.T, source string, extra ...string) string {
	t.Helper()
	return rig.Program(t, source, slices.Concat([]string{"tests/programs/ending_cout.cpp"}, extra, []string{"-lstdc++"})...)
}

// releases gives the lines of a record that are calls to release something.
func releases(record rig.Record) rig.Record {
	return slices.DeleteFunc(slices.Clone(record), func(line string) bool { return !strings.HasPrefix(line, "clRelease") })
}

// expectLittleGrowth runs a case that prints by how many KiB its resident memory grew.
func expectLittleGrowth(t *testing.T, setup rig.Setup, program, name string) {
	t.Helper()
	result := setup.Succeed(t, program, name)
	kib, err := strconv.Atoi(strings.TrimSpace(result.Stdout))
	if err != nil || kib*1024 >= 10e6 || result.Stderr != "" {
		t.Fatalf("want quiet growth of under 10 MB, printed in KiB; got %s", result)
	}
	t.Logf("resident memory grew by %d KiB", kib)
}
