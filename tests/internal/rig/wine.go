//go:build wine

package rig

import (
	"debug/pe"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// What differs between the systems that programs are tested on.
const (
	Windows       = true
	LibrarySuffix = ".dll"
	ListSeparator = ";"
	SystemLibrary = "kernel32.dll"
	CommandFile   = "windows/oclproxy.exe" // for Product
	ProxyFile     = "windows/oclproxy.dll" // for Product
	ToolPrefix    = "x86_64-w64-mingw32-"  // of binutils
	ProgramSuffix = ".exe"

	cCompiler   = ToolPrefix + "gcc"
	cxxCompiler = ToolPrefix + "g++"
	otherOSFile = "os.c"
)

var productTargets = []string{"windows", "wine-rig"}

// The compiler's own libraries are linked in, so that a program needs no DLL that the test did not choose.
var systemFlags = []string{
	"-Itests/wine/include", "-isystem", "build/wine/include", "-Lbuild/wine", "-lposix", "-lntdll",
	"-static-libgcc", "-static-libstdc++", "-Wl,-Bstatic", "-lpthread",
}

// Some tests change the registry, which must never be that of the developer's own prefix.
func init() {
	got, _ := os.Stat(os.Getenv("WINEPREFIX"))
	want, _ := os.Stat(Path("build", "wine", "prefix"))
	if !os.SameFile(got, want) {
		panic("the wine tag needs `make test-windows`, or `make in-wine RUN='go test ...'`")
	}
}

// Native gives an absolute path as the programs under test spell it.
func Native(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	return "Z:" + strings.ReplaceAll(path, "/", `\`)
}

// Aborted reports whether the program called abort.
func (r Result) Aborted() bool { return r.Status == 3 }

// linkedAt gives the address that a program's debug information counts from.
func linkedAt(t testing.TB, program string) uint64 {
	t.Helper()
	file, err := pe.Open(program)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return file.OptionalHeader.(*pe.OptionalHeader64).ImageBase
}

// launch leaves Linux's own tools to Linux.
func launch(program string, args []string) (string, []string) {
	if filepath.Ext(program) != ProgramSuffix {
		return program, args
	}
	return "wine", slices.Concat([]string{Native(program)}, args)
}

func plainText(output string) string { return strings.ReplaceAll(output, "\r\n", "\n") }

// loaderEnvironment makes the OpenCL loader find the Setup's runtimes.
func (s Setup) loaderEnvironment(testing.TB) []string {
	var libraries []string
	for _, runtime := range s.Runtimes {
		libraries = append(libraries, runtime.Library)
	}
	return []string{"OCL_ICD_FILENAMES=" + PathList(libraries...)}
}
