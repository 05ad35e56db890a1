package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// conda is the folder of the environments pocl and intel that `make test-conda` creates, if it is in use.
var conda = os.Getenv("OCLPROXY_TEST_CONDA")

// A Runtime is a vendor's OpenCL library.
type Runtime struct {
	Name    string
	Library string   // what its .icd file holds
	Env     []string // what it needs in order to offer a device
}

// Debian's runtimes.
var (
	PoCL     = Runtime{Name: "pocl", Library: "libpocl.so.2"}
	Rusticl  = Runtime{Name: "rusticl", Library: "libRusticlOpenCL.so.1", Env: []string{"RUSTICL_ENABLE=llvmpipe"}}
	Oclgrind = Runtime{Name: "oclgrind", Library: "/usr/lib/oclgrind/liboclgrind-rt-icd.so"}
)

// conda-forge's runtimes.
var (
	condaPoCL = Runtime{Name: "conda-pocl", Library: filepath.Join(conda, "pocl/lib/libpocl.so")}
	intel     = Runtime{Name: "intel", Library: filepath.Join(conda, "intel/lib/intel-ocl-cpu/libintelocl.so")}
)

// Runtimes lists the real runtimes to test on.
func Runtimes() []Runtime {
	runtimes := []Runtime{PoCL, Rusticl, Oclgrind}
	if conda != "" {
		runtimes = append(runtimes, condaPoCL, intel)
	}
	return runtimes
}

// Together gives, by name, the largest groups of runtimes that work in one process. Two versions of PoCL do not,
// since they share a soname.
func Together() map[string]Setup {
	groups := map[string]Setup{"together": On(PoCL, Rusticl, Oclgrind)}
	if conda != "" {
		groups["together-with-conda"] = On(Rusticl, Oclgrind, condaPoCL, intel).SharingCxx()
	}
	return groups
}

// SharingCxx gives the same Setup for a process that may load the C++ library before its runtimes do. The first to
// load serves them all, and Debian's is too old for conda-forge's runtimes.
func (s Setup) SharingCxx() Setup {
	fromConda := func(r Runtime) bool { return r.Name == condaPoCL.Name || r.Name == intel.Name }
	if !slices.ContainsFunc(s.Runtimes, fromConda) {
		return s
	}
	return s.With("LD_PRELOAD=" + filepath.Join(conda, "intel/lib/libstdc++.so.6"))
}

// Vendors makes runtimes of libraries, such as a test driver.
func Vendors(libraries ...string) []Runtime {
	runtimes := make([]Runtime, len(libraries))
	for i, library := range libraries {
		runtimes[i] = Runtime{Name: filepath.Base(library), Library: library}
	}
	return runtimes
}

// VendorsFolder makes a folder with an .icd file for each runtime.
func VendorsFolder(t testing.TB, runtimes ...Runtime) string {
	t.Helper()
	folder := t.TempDir()
	for i, runtime := range runtimes {
		file := filepath.Join(folder, fmt.Sprintf("%d-%s.icd", i, runtime.Name))
		if err := os.WriteFile(file, []byte(runtime.Library+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// OnEachRuntime runs a subtest for each real runtime, giving it a bare Setup.
func OnEachRuntime(t *testing.T, test func(t *testing.T, bare Setup)) {
	for _, runtime := range Runtimes() {
		t.Run(runtime.Name, func(t *testing.T) { test(t, On(runtime)) })
	}
}

// A Loader is an implementation of libOpenCL.so.1.
type Loader struct {
	Name    string
	Library string // empty for the system's
}

// Loaders lists the OpenCL loaders to test under. OCLPROXY_TEST_KHRONOS_LOADER may name a build of Khronos's, which
// Debian does not package.
func Loaders() []Loader {
	loaders := []Loader{{Name: "ocl-icd"}}
	if conda != "" {
		loaders = append(loaders, Loader{Name: "conda-ocl-icd", Library: filepath.Join(conda, "pocl/lib/libOpenCL.so.1")})
	}
	if library := os.Getenv("OCLPROXY_TEST_KHRONOS_LOADER"); library != "" {
		loaders = append(loaders, Loader{Name: "khronos", Library: library})
	}
	return loaders
}
