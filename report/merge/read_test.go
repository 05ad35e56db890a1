package merge_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
)

// version1 was written by the first release. It must never be written anew.
const version1 = "testdata/version1.json"

func store(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rank 3.json")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAVersion1ReportOpensWhole(t *testing.T) {
	values := func(text []byte) (v any) { return *must.Get(&v, json.Unmarshal(text, &v)) }
	stored, opened := values(must.Get(os.ReadFile(version1))), values(must.Get(must.Get(merge.Files(version1)).JSON()))
	if diff := cmp.Diff(stored, opened); diff != "" {
		t.Errorf("-stored +opened:\n%s", diff)
	}
}

func TestAReportReadsAsOtherToolsSaveIt(t *testing.T) {
	text, want := string(must.Get(os.ReadFile(version1))), must.Get(merge.Read(version1))
	for name, variant := range map[string]string{
		"byte order mark": "\ufeff" + text,
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16":          must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		"unknown fields":  strings.ReplaceAll(text, `"kind":`, `"colour": {"red": [1]}, "kind":`),
	} {
		if got, err := merge.Read(store(t, variant)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func expectRefusal(t *testing.T, path, want string) {
	t.Helper()
	if _, err := merge.Read(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want the file's name and %q", err, want)
	}
}

func TestABadFileIsNamedWithWhatIsWrong(t *testing.T) {
	text := string(must.Get(os.ReadFile(version1)))
	const header = `{"format": "` + report.Format + `",` + "\n"
	for _, test := range [][2]string{
		{"", "is empty"},
		{" \r\n", "is empty"},
		{text[:1], "is truncated"},
		{text[:len(text)/2], "is truncated"},
		{text[:len(text)-2], "is truncated"},
		{"oclproxy: leak: 1 buffer", "not an oclproxy report"},
		{"\x1f\x8b\x08\x00", "not an oclproxy report"},
		{`[1, 2]`, "not an oclproxy report"},
		{`null`, "not an oclproxy report"},
		{`{"format": {}, "version": "2.1.0", "findings": 3}`, "not an oclproxy report"},
		{header + `"version": 2, "findings": "of a new shape"}`, "version 2, and this oclproxy reads up to 1"},
		{header + `"findings": []}`, "no format version"},
		{header + `"version": 1, "findings": 3}`, `damaged at line 2: "findings"`},
		{header + `"version": 1,,}`, "damaged at line 2"},
		{header + `"version": 1}` + "\n" + text, "damaged at line 3"},
	} {
		expectRefusal(t, store(t, test[0]), test[1])
	}
	expectRefusal(t, filepath.Join(t.TempDir(), "missing.json"), "no such file")
	expectRefusal(t, t.TempDir(), "is a directory")
}

func TestAnOversizedFileIsRefused(t *testing.T) {
	path := store(t, "")
	if err := os.Truncate(path, merge.LargestMiB<<20+1); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, path, "larger than 64 MiB")
}
