package scripted_test

import (
	"os"
	"path/filepath"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// withVendors gives a Setup whose OCL_PROXY_VENDORS lists these paths.
func withVendors(paths ...string) rig.Setup {
	return rig.On().Proxied().With("OCL_PROXY_VENDORS="+rig.PathList(paths...)).
		Scripted("NAME_a=A", "NAME_b=B", "NAME_c=C")
}

func writeFile(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestICD2VendorIsCalledWithoutItsTable(t *testing.T) {
	setup := withVendors(rig.Driver(t, "a")).Scripted("TABLE=icd2", "PLATFORMS=2")
	result, record := vendorCases.succeedQuietly(t, setup, "use_platforms")
	rig.ExpectEqual(t, "platforms", result.Stdout, "A\nA 2\n")
	rig.ExpectEqual(t, "platforms given dispatch data", record.Notes("clIcdSetPlatformDispatchDataKHR"),
		[]string{"platform#1", "platform#2"})
}

func TestMissingFunctionIsAnInvalidOperation(t *testing.T) {
	const missing = "NULL_SLOTS=clEnqueueBarrierWithWaitList,clCreateBufferWithProperties,clSVMAlloc"
	for name, script := range map[string][]string{
		"short table": {"TABLE=1.1"},
		"NULL slots":  {missing},
		"ICD 2.0":     {"TABLE=icd2", missing},
	} {
		t.Run(name, func(t *testing.T) {
			vendorCases.succeed(t, withVendors(rig.Driver(t, "a")).Scripted(script...), "call_missing_functions")
		})
	}
}

func TestVendorsKeepTheirOrder(t *testing.T) {
	library := rig.Driver(t, "a")
	file := writeFile(t, t.TempDir(), "b.icd", rig.Native(rig.Driver(t, "b"))+"\n")
	folder := t.TempDir()
	writeFile(t, folder, "c.icd", rig.Native(rig.Driver(t, "c"))+"\n")
	writeFile(t, folder, "notes.txt", "not a vendor\n")
	for want, paths := range map[string][]string{
		"A\nB\nB 2\nC\n": {library, file, folder},
		"C\nA\nB\nB 2\n": {folder, library, file},
	} {
		result, _ := vendorCases.succeedQuietly(t, withVendors(paths...).Scripted("PLATFORMS_b=2"), "use_platforms")
		rig.ExpectEqual(t, "platforms", result.Stdout, want)
	}
}

func TestBrokenVendorIsSkippedWithOneLine(t *testing.T) {
	folder := t.TempDir()
	for name, path := range map[string]string{
		"listing fails":         rig.Driver(t, "broken"),
		"no platform function":  rig.Driver(t, "mute"),
		"missing library":       filepath.Join(folder, "absent"+rig.LibrarySuffix),
		"missing file":          filepath.Join(folder, "absent.icd"),
		"names missing library": writeFile(t, folder, "dangling.icd", filepath.Join(folder, "uninstalled"+rig.LibrarySuffix)+"\n"),
		"empty file":            writeFile(t, folder, "empty.icd", "\n"),
		"not a library":         writeFile(t, folder, "text"+rig.LibrarySuffix, "text\n"),
		"not an ICD":            writeFile(t, folder, "maths.icd", rig.SystemLibrary+"\n"),
	} {
		t.Run(name, func(t *testing.T) {
			setup := withVendors(rig.Driver(t, "a"), path, rig.Driver(t, "b")).
				Scripted("FAIL_broken=clIcdGetPlatformIDsKHR=-6", "NULL_SLOTS_mute=clIcdGetPlatformIDsKHR")
			result, _ := vendorCases.succeed(t, setup, "use_platforms")
			rig.ExpectEqual(t, "platforms", result.Stdout, "A\nB\n")
			rig.ExpectOneLine(t, result, filepath.Base(path))
		})
	}
}

func TestUntidyICDFileReadsLikeACleanOne(t *testing.T) {
	library := rig.Native(rig.Driver(t, "a"))
	for name, text := range map[string]string{
		"no newline":      library,
		"CRLF":            library + "\r\n",
		"blank lines":     "\n\r\n" + library + "\n\n",
		"spaces":          " \t" + library + " \t\n",
		"byte order mark": "\ufeff" + library + "\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			result, _ := vendorCases.succeedQuietly(t, withVendors(writeFile(t, t.TempDir(), "a.icd", text)), "use_platforms")
			rig.ExpectEqual(t, "platforms", result.Stdout, "A\n")
		})
	}
}

func TestProxyIsNotItsOwnVendor(t *testing.T) {
	proxy, folder := rig.Product(t, rig.ProxyFile), t.TempDir()
	contents, err := os.ReadFile(proxy)
	if err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(folder, "link"+rig.LibrarySuffix)
	if err := os.Symlink(proxy, link); err != nil {
		t.Fatal(err)
	}
	for name, path := range map[string]string{
		"library": proxy,
		"file":    writeFile(t, folder, "self.icd", rig.Native(proxy)+"\n"),
		"link":    link,
		"copy":    writeFile(t, folder, "copy"+rig.LibrarySuffix, string(contents)),
	} {
		t.Run(name, func(t *testing.T) {
			result, _ := vendorCases.succeedQuietly(t, withVendors(path, rig.Driver(t, "a")), "use_platforms")
			rig.ExpectEqual(t, "platforms", result.Stdout, "A\n")
		})
	}
}
