package rig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Driver gives a copy of the test driver, as name.so or name.dll. tests/driver/driver.h describes its script. Extra
// arguments go to the compiler.
func Driver(t testing.TB, name string, extra ...string) string {
	t.Helper()
	sources, err := filepath.Glob(Path("tests", "driver", "*.c"))
	if err != nil {
		t.Fatal(err)
	}
	sources = slices.DeleteFunc(sources, func(source string) bool { return filepath.Base(source) == otherOSFile })
	args := slices.Concat(sources[1:], []string{"-O2", "-fvisibility=hidden"}, extra)
	library, err := os.ReadFile(Library(t, sources[0], args...))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), name+LibrarySuffix)
	if err := os.WriteFile(path, library, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// OnDriver gives a bare Setup on the test driver. The script is as for Scripted.
func OnDriver(t testing.TB, script ...string) Setup {
	t.Helper()
	return On(Vendors(Driver(t, "driver"))...).Scripted(script...)
}

// Scripted gives the same Setup with more of the test driver's script, such as "COMPLETE=flush".
func (s Setup) Scripted(script ...string) Setup {
	for _, setting := range script {
		s = s.With("TEST_DRIVER_" + setting)
	}
	return s
}

// Recording gives the same Setup with the test driver's record on, and a function that reads the record.
func (s Setup) Recording(t testing.TB) (Setup, func() Record) {
	// It is made here, so that a program that never reached the driver fails with its own output.
	path := filepath.Join(t.TempDir(), "record")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return s.Scripted("RECORD=" + path), func() Record {
		t.Helper()
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
}

// Recorded is Run with the test driver's record on.
func (s Setup) Recorded(t testing.TB, program string, args ...string) (Result, Record) {
	t.Helper()
	s, record := s.Recording(t)
	return s.Run(t, program, args...), record()
}
