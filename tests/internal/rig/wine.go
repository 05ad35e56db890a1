//go:build wine

package rig

import (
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

	programSuffix = ".exe"
	cCompiler     = "x86_64-w64-mingw32-gcc"
	cxxCompiler   = "x86_64-w64-mingw32-g++"
	otherOSFile   = "os.c"
)

var productTargets = []string{"windows", "wine-rig"}

// The compiler's own libraries are linked in, so that a program needs no DLL that the test did not choose.
var systemFlags = []string{
	"-Itests/wine/include", "-Ibuild/wine/include", "-Lbuild/wine", "-lposix", "-lntdll",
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

// launch leaves Linux's own tools to Linux.
func launch(program string, args []string) (string, []string) {
	if filepath.Ext(program) != programSuffix {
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
