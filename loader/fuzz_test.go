package loader

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func FuzzICDFile(f *testing.F) {
	for _, text := range []string{"a.so", "/opt/a b.so\n", " a.so\r\n", "", "\x7fELF\x00\x01", "a.so\n# a note\n", "a.so\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		library, err := parseICD(strings.NewReader(text))
		if (err == nil) == (library == "") || strings.ContainsAny(library, "\x00\r\n") {
			t.Fatalf("got %q, %v", library, err)
		}
		if !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") || len(text) > largestICD {
			return
		}
		// ocl-icd opens the first line, as a C string.
		line, _, _ := strings.Cut(text, "\n")
		line = strings.TrimRight(line, "\x00")
		if line != "" && line == strings.TrimSpace(line) && !strings.ContainsAny(line, "\x00\r") && library != line {
			t.Errorf("got %q, %v, where ocl-icd opens %q", library, err, line)
		}
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		if other, _ := parseICD(strings.NewReader(wide)); other != library {
			t.Errorf("got %q, but %q from UTF-16", library, other)
		}
	})
}

// A record may change the order of a folder's vendors, but never which they are.
func FuzzInstallRecord(f *testing.F) {
	f.Add(`{"format":"oclproxy-install","version":1,"moved":["b.icd","a.icd"],"added":["oclproxy.icd"]}`)
	f.Add(`{"format":"oclproxy-install","version":1,"moved":["../a.icd","b.icd.oclproxy","b.icd","gone.icd"]}`)
	f.Add(`{"format":"oclproxy-install","version":2}`)
	f.Add(`{"format":`)
	folder := f.TempDir()
	for name, library := range map[string]string{"a.icd": "a.so", "a.icd" + MovedSuffix: "old.so", "b.icd" + MovedSuffix: "b.so"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(library), 0o644); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(folder, RecordFile), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		record, err := ReadRecord(folder)
		if err == nil && (record.Format != RecordFormat || record.Version > RecordVersion) {
			t.Errorf("accepted %+v", record)
		}
		if err != nil && !strings.Contains(err.Error(), RecordFile) {
			t.Errorf("%q does not name the file", err)
		}
		if got := Libraries(Discover([]string{folder})); !slices.Equal(slices.Sorted(slices.Values(got)), []string{"a.so", "b.so"}) {
			t.Errorf("the vendors are %q", got)
		}
	})
}
