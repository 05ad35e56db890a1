//go:build !wine

package strict_test

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

// browse gives the document that Chromium makes of the reports' page.
func browse(t *testing.T, reports ...string) string {
	t.Helper()
	page := filepath.Join(t.TempDir(), "report.html")
	convert(t, append(reports, "-o", page)...)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + page,
	}
	if os.Getuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom := tool(t, "chromium", args...)
	if outside := regexp.MustCompile(`<(script|img|link|iframe|object)\b|href="[^#]|url\([^#]|@import`).FindString(dom); outside != "" {
		t.Errorf("the page is not inert and self-contained: it has %s", outside)
	}
	return dom
}

// section gives the words in a part of the page.
func section(dom, id string) string {
	markup := regexp.MustCompile(`(?s)<section id="` + id + `">.*?</section>`).FindString(dom)
	return html.UnescapeString(strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(markup, " ")), " "))
}

// pprof runs `go tool pprof` on a report's profile. The rig would hide Go's build cache from it.
func pprof(t *testing.T, path string, args ...string) string {
	t.Helper()
	profile := filepath.Join(t.TempDir(), "report.pb.gz")
	convert(t, "-o", profile, path)
	output, err := exec.CommandContext(t.Context(), "go", append(append([]string{"tool", "pprof"}, args...), profile)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	_, path := reported(t, onDriver(t), findings(t), "everything")
	dom := browse(t, path)
	for _, finding := range open(t, path).Findings {
		expectMatches(t, section(dom, "findings"), regexp.QuoteMeta(finding.Title()))
		for _, s := range finding.Sections() {
			expectMatches(t, section(dom, "findings"), regexp.QuoteMeta(s.Heading+" "+s.Stack[0].String()))
		}
	}
	expectMatches(t, section(dom, "timeline"), `buffer peak \d+`, `user event peak 1\b`)
	expectMatches(t, section(dom, "graph"), `2 × buffer 2 KiB strict_findings\.c:\d+`)
	expectMatches(t, section(dom, "teardown"), `release 1 × sub-buffer \S+ ← \S+ release 1 × buffer \S+ ← \S+ release 1 × context`)
	expectMatches(t, dom, `<polyline points="[\d.]+,[\d.]+ `, `<path class="edge" d="M\d`, `prefers-color-scheme: dark`)
}

func TestThePageFoldsManySitesAndProcesses(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	onDriver(t).With("OCL_PROXY_REPORT="+folder+"/%p.json").
		Run(t, "sh", "-c", `for rank in $(seq 20); do "$0" sites 100; done`, rig.Program(t, "strict_many.c"))
	paths, _ := filepath.Glob(folder + "/*.json")
	dom := browse(t, paths...)
	expectMatches(t, section(dom, "findings"), "^Findings 100 ")
	expectMatches(t, section(dom, "timeline"), "top 16 of 20 processes")
	expectMatches(t, section(dom, "graph"), "1,700 × buffer 6.6 KiB 85 smaller sites")
	expectMatches(t, section(dom, "teardown"), "and 19 more with the same order")
}

func TestPprofReadsTheProfile(t *testing.T) {
	t.Parallel()
	_, path := reported(t, onDriver(t), findings(t), "everything")
	expectMatches(t, pprof(t, path, "-top"), "^Type: leaked_objects", "of 19 total", `flat%.*\n +14 .* leaks$`, ` 19 +100% +main$`)
	expectMatches(t, pprof(t, path, "-top", "-lines", "-sample_index=leaked_bytes"), `flat%.*\n +2000B .* leaks /.*/strict_findings\.c:\d+$`)
	expectMatches(t, pprof(t, path, "-top", "-sample_index=live_bytes"), `flat%.*\n +4096B .* kept_parents$`)
	expectMatches(t, pprof(t, path, "-top", "-sample_index=faults"), `flat%.*\n +3 .* stale_use\n +1 .* extra_release$`)
}

func expectNoControls(t *testing.T, format, text string) {
	t.Helper()
	if strings.Contains(text, "\nforged") || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Errorf("%s has a control character or a forged line: %q", format, text)
	}
}

func TestMarkupAndEscapesStayText(t *testing.T) {
	t.Parallel()
	const label = "<img src=x onerror=alert(1)></svg>\x1b[2J\u009b\u202e\nforged"
	result, path := reported(t, onDriver(t), rig.Program(t, "strict_markup.c"))
	dom := browse(t, path)
	for format, text := range map[string]string{
		"the log": result.Stderr, "text": convert(t, path), "pprof": pprof(t, path, "-raw"), "html": section(dom, "findings"),
	} {
		expectNoControls(t, format, text)
		expectMatches(t, text, regexp.QuoteMeta(report.Printable(label)), regexp.QuoteMeta(`/src/<img src=x onerror=alert(2)>\x1b[2J.c`))
	}
	expectNoControls(t, "the page", dom)
	for _, text := range []string{read(t, path), convert(t, "--format=json", path)} {
		expectNoControls(t, "json", text)
		var r report.Report
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			t.Fatal(err)
		}
		rig.ExpectEqual(t, "the stored label", r.Findings[0].Objects.Labels, []string{label})
	}
}
