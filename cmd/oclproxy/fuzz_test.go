package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	pprof "github.com/google/pprof/profile"

	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
)

const smallReport = `{"format":"oclproxy-report","version":1,
"processes":[{"program":"/a","pid":1,"started":"2020-01-02T03:04:05Z","timeline":[{"seconds":1,"live":{"buffer":2}}],
 "teardown":[{"action":"release","kind":"buffer","count":2,"site":"b"}]}],
"findings":[{"kind":"fault","call":"clFinish","status":"X","called":[{"file":"a.c","line":3}],"objects":{"count":1}},
 {"kind":"leak","objects":{"id":"b","kind":"buffer","count":2,"bytes":8,"labels":["<script>\u001b"]},"keeps":[{"id":"c"}],
  "balance":[{"stack":[{"module":"m","offset":1}],"retains":1}]}],
"sites":[{"id":"b","kind":"buffer","count":2,"made":[{"function":"f"}],"holds":["c"]},{"id":"c","kind":"context","holds":["b"]}],
"totals":{"refused":1}}`

// A report that is accepted can be written in every format, and none of those lets its text act on the reader.
func FuzzReport(f *testing.F) {
	f.Add([]byte(smallReport))
	f.Add([]byte(smallReport[:200]))
	path := filepath.Join(f.TempDir(), "report.json")
	read := func(t *testing.T, text []byte) (*report.Report, error) {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
		return merge.Files(path)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := read(t, text)
		if err != nil {
			if !strings.Contains(err.Error(), path) {
				t.Errorf("%q does not name the file", err)
			}
			return
		}
		written := map[string][]byte{}
		for _, format := range formats {
			var out bytes.Buffer
			if err := format.write(&out, r); err != nil {
				t.Fatalf("%s: %v", format.name, err)
			}
			if !format.binary && bytes.ContainsFunc(out.Bytes(), func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }) {
				t.Errorf("%s has a control character", format.name)
			}
			written[format.name] = out.Bytes()
		}
		if bytes.Contains(written["html"], []byte("<script")) {
			t.Error("the page has a script")
		}
		if _, err := pprof.ParseData(written["pprof"]); err != nil {
			t.Errorf("pprof cannot read the profile: %v", err)
		}
		if twice := merge.Reports(r, r); len(twice.Findings) != len(r.Findings) || len(twice.Sites) != len(r.Sites) {
			t.Error("the same sites did not merge")
		}
		again, err := read(t, written["json"])
		if err != nil {
			t.Fatal(err)
		}
		if stored, _ := again.JSON(); !bytes.Equal(stored, written["json"]) {
			t.Errorf("%s reads back as %s", written["json"], stored)
		}
	})
}
