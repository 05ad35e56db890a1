// Package admin_test tests installing the proxy, checking it, and looking into a running process.
package admin_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func expectMatch(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q is not in:\n%s", pattern, text)
		}
	}
}

func command(t *testing.T) string { return rig.Product(t, "bin/oclproxy") }
func edge(t *testing.T) string    { return rig.Product(t, "lib/liboclproxy.so") }

// A machine has a vendors folder of its own, which its programs use.
type machine struct {
	rig.Setup
	root, vendors string
}

func newMachine(t *testing.T, runtimes ...rig.Runtime) machine {
	return machineIn(t, t.TempDir(), runtimes...)
}

func machineIn(t *testing.T, root string, runtimes ...rig.Runtime) machine {
	m := machine{root: root, vendors: filepath.Join(root, "etc/OpenCL/vendors")}
	m.Setup = rig.On(runtimes...).With("OCL_ICD_VENDORS=" + m.vendors)
	check(t, os.MkdirAll(m.vendors, 0o755))
	for _, runtime := range runtimes {
		m.add(t, runtime)
	}
	return m
}

// driver gives a test driver whose platform has its name.
func driver(t *testing.T, name string) rig.Runtime {
	return rig.Runtime{Name: name, Library: rig.Driver(t, name), Env: []string{"TEST_DRIVER_NAME_" + name + "=" + name}}
}

func (m machine) path(name string) string { return filepath.Join(m.vendors, name) }

func (m *machine) add(t *testing.T, runtime rig.Runtime) {
	write(t, m.path(runtime.Name+".icd"), runtime.Library+"\n")
	m.Setup = m.With(runtime.Env...)
}

// change runs install or uninstall, with its flags.
func (m machine) change(t *testing.T, args ...string) string {
	t.Helper()
	return m.Succeed(t, command(t), append(slices.Clone(args), "--vendors-dir", m.vendors)...).Stdout
}

// files describes all that is under the root.
func (m machine) files(t *testing.T) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(m.root, func(path string, _ fs.DirEntry, err error) error {
		check(t, err)
		info, err := os.Lstat(path)
		check(t, err)
		if files[path] = info.Mode().String(); !info.IsDir() {
			text, _ := os.ReadFile(path) // a link may lead nowhere
			target, _ := os.Readlink(path)
			files[path] += fmt.Sprint(info.ModTime(), target, string(text))
		}
		return nil
	}))
	return files
}

// expectPlatforms takes "NAME protected" or "NAME bare", in any order.
func (m machine) expectPlatforms(t *testing.T, want ...string) {
	t.Helper()
	rig.ExpectEqual(t, "the platforms", m.platforms(t), slices.Sorted(slices.Values(want)))
}

func (m machine) platforms(t *testing.T) (platforms []string) {
	t.Helper()
	result := m.Succeed(t, rig.Program(t, "admin_platforms.c"))
	rig.ExpectEqual(t, "standard error", result.Stderr, "")
	for line := range strings.Lines(result.Stdout) {
		platforms = append(platforms, strings.TrimSpace(line))
	}
	return slices.Sorted(slices.Values(platforms))
}

// expectProtection runs a double release, through a wrapping command if there is one.
func expectProtection(t *testing.T, setup rig.Setup, wrapper ...string) {
	t.Helper()
	args := slices.Concat(wrapper, []string{rig.Program(t, "faults.c"), "release_after_reuse"})
	result := setup.Succeed(t, args[0], args[1:]...)
	expectMatch(t, result.Stderr, `oclproxy: clRelease\w+: .* already released`)
}

// publicCopy gives a folder that every user can read, with the product's bin and lib in it.
func publicCopy(t *testing.T) string {
	folder := t.TempDir()
	rig.Setup{}.Succeed(t, "cp", "-r", rig.Product(t, "bin"), rig.Product(t, "lib"), folder)
	rig.Setup{}.Succeed(t, "chmod", "-R", "a+rX", filepath.Dir(folder))
	return folder
}

// asNobody goes before a command. Only root can use it.
var asNobody = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}

func run(t *testing.T, setup rig.Setup, wrapper []string, args ...string) rig.Result {
	t.Helper()
	args = slices.Concat(wrapper, args)
	return setup.Run(t, args[0], args[1:]...)
}
