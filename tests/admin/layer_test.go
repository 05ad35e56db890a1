package admin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func layered(t *testing.T, setup rig.Setup) rig.Setup {
	return setup.With("OPENCL_LAYERS="+edge(t), rig.Patient)
}

func onEachLoader(t *testing.T, test func(*testing.T, rig.Loader)) {
	for _, loader := range rig.Loaders() {
		t.Run(loader.Name, func(t *testing.T) {
			t.Parallel()
			test(t, loader)
		})
	}
}

func TestLayerShowsTheSamePlatforms(t *testing.T) {
	onEachLoader(t, func(t *testing.T, loader rig.Loader) {
		m := newMachine(t, rig.PoCL, rig.Rusticl)
		m.Loader = loader
		rig.ExpectEqual(t, "clinfo -l", layered(t, m.Setup).Succeed(t, "clinfo", "-l"), m.Succeed(t, "clinfo", "-l"))
		// The rest has figures that change, and extensions that the proxy hides.
		tail := func(setup rig.Setup) string {
			_, rest, _ := strings.Cut(setup.Succeed(t, "clinfo").Stdout, "NULL platform behavior")
			return rest
		}
		bare := tail(m.Setup)
		expectMatch(t, bare, "clCreateContextFromType")
		m.Setup = layered(t, m.Setup)
		rig.ExpectEqual(t, "calls that name no platform", tail(m.Setup), bare)
		m.expectPlatforms(t, "Portable Computing Language protected", "rusticl protected")
	})
}

func TestLifetimeCasesInLayerMode(t *testing.T) {
	faults, late, forks := rig.Program(t, "faults.c"), rig.Program(t, "ending_late.c"), rig.Program(t, "ending_forks.c")
	onEachLoader(t, func(t *testing.T, loader rig.Loader) {
		setup := layered(t, rig.Setup{Runtimes: []rig.Runtime{rig.PoCL}, Loader: loader})
		for _, name := range rig.Cases(t, faults) {
			result := setup.Succeed(t, faults, name)
			rig.ExpectEqual(t, name+": lines logged", len(result.Log()), strings.Count(result.Stdout, "\n"))
		}
		for _, name := range []string{"handler_older_than_runtime", "handler_joins_worker", "exit_on_thread_new_to_opencl"} {
			rig.RequireQuietEnding(t, setup.With("POCL_KERNEL_CACHE=0").Run(t, late, name), "finished")
		}
		rig.RequireQuietEnding(t, setup.Run(t, forks, "child_of_parent_that_only_listed_platforms"), "finished")
		result := setup.Run(t, forks, "child_uses_inherited")
		rig.RequireOwnEnding(t, result)
		expectMatch(t, result.Stderr, "clFinish: .*before the process forked")
	})
}

func TestLayerTearsDownBeforeTheRuntimeEnds(t *testing.T) {
	onEachLoader(t, func(t *testing.T, loader rig.Loader) {
		setup := layered(t, rig.OnDriver(t))
		setup.Loader = loader
		result, record := setup.Recorded(t, rig.Program(t, "ending_forks.c"), "child_only_exits")
		rig.RequireQuietEnding(t, result)
		record.After(t, "child ended").RequireSequence(t, "released kernel#1", "released context#1", "exit-handler", "destructor")
	})
}

// Wrapped twice, each object would be reported twice, or each of two cores would report.
func TestIcdAndLayerTogetherWrapOnce(t *testing.T) {
	program := rig.Program(t, "admin_holds.c")
	onEachLoader(t, func(t *testing.T, loader rig.Loader) {
		m := newMachine(t, driver(t, "alpha"))
		m.Loader = loader
		m.change(t, "install")
		other := filepath.Join(publicCopy(t), "lib/liboclproxy.so")
		for _, layers := range []string{edge(t), other, edge(t) + ":" + other} {
			log := m.With("OPENCL_LAYERS="+layers, "OCL_PROXY_STRICT=1").Run(t, program, "3").Stderr
			rig.ExpectEqual(t, "summaries", strings.Count(log, "SUMMARY"), 1)
			expectMatch(t, log, "SUMMARY: 1 fault, 5 leaked")
		}
	})
}

func TestInstallAsALayerMovesNothing(t *testing.T) {
	m := newMachine(t, driver(t, "alpha"))
	files := m.files(t)
	m.change(t, "install", "--layer")
	expectFolder(t, m.vendors, "alpha.icd", "oclproxy.json")
	named, err := os.ReadFile(m.path("../layers/oclproxy.lay"))
	check(t, err)
	rig.ExpectEqual(t, "the layer", string(named), edge(t)+"\n")
	m.change(t, "uninstall")
	rig.ExpectEqual(t, "the files", m.files(t), files)
}
