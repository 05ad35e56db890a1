package symbols

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A module's file may be damaged, or replaced while the program runs.
func FuzzModule(f *testing.F) {
	path := filepath.Join(f.TempDir(), "module")
	compile := exec.Command("cc", "-g", "-O1", "-shared", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro", "-xc", "-", "-o", path)
	compile.Stdin = strings.NewReader("static void inner(volatile int *p) { *p = 1; }\nvoid outer(int *p) { inner(p); }\n")
	if output, err := compile.CombinedOutput(); err != nil {
		f.Fatalf("%v\n%s", err, output)
	}
	library, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	whole := Open(path)
	start := whole.functions[0].address
	if places := whole.Places(start); places[len(places)-1].Function != "outer" || places[0].Line == 0 {
		f.Fatalf("the undamaged module gives %v", places)
	}
	f.Add(library, start)
	f.Add(library[:len(library)/2], start)
	f.Add([]byte("MZ"), uint64(0))
	f.Fuzz(func(t *testing.T, content []byte, offset uint64) {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		fresh, used := Open(path), Open(path)
		used.Places(start)
		if got, want := used.Places(offset), fresh.Places(offset); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("got %v, but %v as the first question", got, want)
		}
	})
}
