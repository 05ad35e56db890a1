// Package rig builds the product and the test programs, and runs programs with and without the proxy.
// With the build tag wine, it builds them for Windows and runs them under Wine.
//
// A package that uses it needs:
//
//	func TestMain(m *testing.M) { rig.Main(m) }
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// scratch holds what this test process compiles.
var scratch string

// Main runs a package's tests, then removes what they compiled.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "oclproxy-tests-"); err != nil {
		panic(err)
	}
	m.Run()
	if err := os.RemoveAll(scratch); err != nil {
		panic(err)
	}
}

// Path gives the absolute path of a file in the repository.
func Path(elements ...string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..", filepath.Join(elements...))
}

// PathList joins paths for an environment variable.
func PathList(paths ...string) string {
	native := make([]string, len(paths))
	for i, path := range paths {
		native[i] = Native(path)
	}
	return strings.Join(native, ListSeparator)
}

// Packages are tested in parallel processes, which must not write the product at the same time.
var buildProduct = sync.OnceValue(func() error {
	return runTool("flock", slices.Concat([]string{"Makefile", "make", "WERROR=-Werror"}, productTargets)...)
})

// Product builds the product, once per test process, and gives the path of a file under build/.
func Product(t testing.TB, name string) string {
	t.Helper()
	if err := buildProduct(); err != nil {
		t.Fatal(err)
	}
	return Path("build", name)
}

// Program compiles a .c or .cpp file of tests/programs, linked to the OpenCL loader if it calls it, and gives the
// executable's path. The source may also be an absolute path. Extra arguments go to the compiler, which runs in the
// repository's root.
func Program(t testing.TB, source string, extra ...string) string {
	t.Helper()
	return compile(t, source, ProgramSuffix, slices.Concat(extra, []string{"-Wl,--as-needed", "-lOpenCL"}))
}

// Library is like Program for a shared library. It links to the OpenCL loader only if given -lOpenCL.
func Library(t testing.TB, source string, extra ...string) string {
	t.Helper()
	return compile(t, source, LibrarySuffix, slices.Concat(extra, []string{"-shared", "-fPIC"}))
}

// compilations maps a command line to the function that runs it once.
var compilations sync.Map

func compile(t testing.TB, source, suffix string, extra []string) string {
	t.Helper()
	if scratch == "" {
		t.Fatal("TestMain must call rig.Main")
	}
	programs := Path("tests", "programs")
	if !filepath.IsAbs(source) {
		source = filepath.Join(programs, source)
	}
	compiler := cCompiler
	if filepath.Ext(source) == ".cpp" {
		compiler = cxxCompiler
	}
	args := slices.Concat(
		[]string{"-g", "-Wall", "-Wextra", "-Werror", "-pthread", "-I", Path("include"), "-I", programs, source},
		extra, systemFlags)
	once, _ := compilations.LoadOrStore(strings.Join(args, "\x00"), sync.OnceValues(func() (string, error) {
		folder, err := os.MkdirTemp(scratch, "")
		if err != nil {
			return "", err
		}
		output := filepath.Join(folder, strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))+suffix)
		return output, runTool(compiler, append(args, "-o", output)...)
	}))
	output, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// SourceLine gives the file:line of an offset in a program, as addr2line has it.
func SourceLine(t testing.TB, program string, offset uint64) string {
	t.Helper()
	place, err := exec.Command(ToolPrefix+"addr2line", "-e", program, fmt.Sprintf("%#x", linkedAt(t, program)+offset)).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(place))[0]
}

func runTool(name string, args ...string) error {
	tool := exec.Command(name, args...)
	tool.Dir = Path()
	if output, err := tool.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, output)
	}
	return nil
}
