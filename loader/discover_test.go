package loader_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/loader"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func readICD(t *testing.T, text string) loader.Source {
	t.Helper()
	return loader.Discover([]string{write(t, filepath.Join(t.TempDir(), "vendor.icd"), text)})[0]
}

func TestAnUntidyICDFileReadsLikeACleanOne(t *testing.T) {
	for _, text := range []string{"a b.so", "a b.so\r\n", "\n\n  a b.so \t\n\n", "\xef\xbb\xbfa b.so\n", "\xff\xfea\x00 \x00b\x00.\x00s\x00o\x00"} {
		if got := readICD(t, text); got.Library != "a b.so" || got.Err != nil {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestABadICDFileSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		" \n": "names no library", "\x7fELF\x00\x03": "not text", strings.Repeat("a", 1<<17): "larger than",
	} {
		if got := readICD(t, text); got.Err == nil || !strings.Contains(got.Err.Error(), want) {
			t.Errorf("%.20q gave %v, want %q", text, got.Err, want)
		}
	}
}

func TestPathsAreWhereTheProgramsLoaderWouldHaveLooked(t *testing.T) {
	prefix := t.TempDir()
	own := filepath.Dir(write(t, filepath.Join(prefix, "etc/OpenCL/vendors/a.icd"), "a.so"))
	onlyProxy := filepath.Dir(write(t, filepath.Join(prefix, "proxy/oclproxy.icd"), "/lib/liboclproxy.so"))
	// A loader is known by the variables and the folder that its library mentions.
	oclICD := loader.Host(write(t, filepath.Join(prefix, "lib/ocl-icd"), "OPENCL_VENDOR_PATH "+own))
	khronos := loader.Host(write(t, filepath.Join(prefix, "lib/khronos"), "OCL_ICD_FILENAMES "+own))

	for name, c := range map[string]struct {
		host loader.Host
		env  map[string]string
		want []string
	}{
		"its own folder":   {oclICD, nil, []string{own}},
		"under run":        {oclICD, map[string]string{"OCL_ICD_VENDORS": "/lib/liboclproxy.so"}, []string{own}},
		"only the proxy":   {oclICD, map[string]string{"OCL_ICD_VENDORS": onlyProxy}, []string{own}},
		"saved by run":     {oclICD, map[string]string{settings.RunVendors: "b.so"}, []string{"b.so"}},
		"a bare file name": {oclICD, map[string]string{settings.RunVendors: "a.icd"}, []string{own + "/a.icd"}},
		"a vendor path":    {oclICD, map[string]string{"OPENCL_VENDOR_PATH": prefix}, []string{prefix}},
		"ignored names":    {oclICD, map[string]string{settings.RunFilenames: "b.so"}, []string{own}},
		"added names":      {khronos, map[string]string{settings.RunFilenames: "b.so:c.so"}, []string{"b.so", "c.so", own}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", settings.RunVendors, settings.RunFilenames} {
				t.Setenv(variable, c.env[variable])
			}
			if got := c.host.Paths(); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
