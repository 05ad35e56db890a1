package runtimes_test

import (
	"regexp"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// hiddenExtensions matches, in any of clinfo's lists, the extensions whose functions the proxy does not know.
var hiddenExtensions = regexp.MustCompile(` +(cl_exp_defined_builtin_kernels)(:0x[0-9a-f]+)?`)

func TestClinfoPrintsTheSame(t *testing.T) {
	sets := map[string][]rig.Runtime{"together": rig.Runtimes()}
	for _, runtime := range rig.Runtimes() {
		sets[runtime.Name] = []rig.Runtime{runtime}
	}
	for _, loader := range rig.Loaders() {
		for name, runtimes := range sets {
			t.Run(loader.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				// Unless the loader sorts them, platforms come in the folder's order, so both runs need the same folder.
				bare := rig.Setup{Runtimes: runtimes, Loader: loader}.With("OCL_ICD_VENDORS=" + rig.VendorsFolder(t, runtimes...))
				// Only the human form tries NULL platforms, and only the raw one names every property.
				compareClinfo(t, bare, "--human")
				compareClinfo(t, bare, "--raw", "--all-props")
				if list := bare.Succeed(t, "clinfo", "--list").Stdout; strings.Count(list, "Device #0") != len(runtimes) {
					t.Errorf("not every runtime offers a device:\n%s", list)
				}
			})
		}
	}
}

func compareClinfo(t *testing.T, bare rig.Setup, args ...string) {
	t.Helper()
	lines := func(setup rig.Setup) []string {
		result := setup.Succeed(t, "clinfo", args...)
		return strings.Split(hiddenExtensions.ReplaceAllString(result.Stdout, "")+result.Stderr, "\n")
	}
	before, proxied, after := lines(bare), lines(bare.Proxied()), lines(bare)
	for i := range min(len(before), len(proxied), len(after)) {
		if before[i] != after[i] {
			proxied[i] = before[i] // a clock, say
		}
	}
	wantSame(t, before, proxied)
}
