//go:build !wine

package rig

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// What differs between the systems that programs are tested on.
const (
	Windows       = false
	LibrarySuffix = ".so"
	ListSeparator = ":"
	SystemLibrary = "libm.so.6"
	CommandFile   = "bin/oclproxy"       // for Product
	ProxyFile     = "lib/liboclproxy.so" // for Product
	ToolPrefix    = ""                   // of binutils
	ProgramSuffix = ""

	cCompiler   = "cc"
	cxxCompiler = "c++"
	otherOSFile = "os_windows.c"
)

var productTargets, systemFlags = []string{"build"}, []string{"-ldl"}

// Native gives a path as the programs under test spell it.
func Native(path string) string { return path }

// Aborted reports whether the program called abort.
func (r Result) Aborted() bool { return r.Signal == syscall.SIGABRT }

func linkedAt(testing.TB, string) uint64 { return 0 }

func launch(program string, args []string) (string, []string) { return program, args }

func plainText(output string) string { return output }

// loaderEnvironment makes the OpenCL loader find the Setup's runtimes.
func (s Setup) loaderEnvironment(t testing.TB) []string {
	t.Helper()
	env := []string{"OCL_ICD_VENDORS=" + VendorsFolder(t, s.Runtimes...), "XDG_CACHE_HOME=" + filepath.Join(scratch, "cache")}
	if s.Loader.Library != "" {
		// The loader's own folder would bring the rest of its environment's libraries along.
		folder := t.TempDir()
		if err := os.Symlink(s.Loader.Library, filepath.Join(folder, "libOpenCL.so.1")); err != nil {
			t.Fatal(err)
		}
		env = append(env, "LD_LIBRARY_PATH="+folder)
	}
	return env
}
