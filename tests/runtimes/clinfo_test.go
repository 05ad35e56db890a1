package runtimes_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

// hiddenExtensions matches the extensions that the proxy hides, in each form that clinfo lists them.
var hiddenExtensions = func() *regexp.Regexp {
	names := "(" + strings.Join(slices.Collect(maps.Keys(api.Hidden)), "|") + `)\b`
	return regexp.MustCompile(`\n +` + names + ` +0x.*| ` + names + `(:0x[0-9a-f]+)?`)
}()

func TestClinfoPrintsTheSame(t *testing.T) {
	setups := rig.Together()
	for _, runtime := range rig.Runtimes() {
		setups[runtime.Name] = rig.On(runtime)
	}
	for _, loader := range rig.Loaders() {
		for name, bare := range setups {
			bare.Loader = loader
			t.Run(loader.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				if list := bare.Succeed(t, "clinfo", "--list").Stdout; strings.Count(list, "Device #0") != len(bare.Runtimes) {
					t.Errorf("not every runtime offers a device:\n%s", list)
				}
				compareClinfo(t, bare)
			})
		}
	}
}

func compareClinfo(t *testing.T, bare rig.Setup) {
	// Unless the loader sorts them, platforms come in the folder's order, so every run needs the same folder.
	bare = bare.With("OCL_ICD_VENDORS=" + rig.VendorsFolder(t, bare.Runtimes...))
	// Only the human form tries NULL platforms, and only the raw one names every property.
	for _, args := range [][]string{{"--human"}, {"--raw", "--all-props"}} {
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
}
