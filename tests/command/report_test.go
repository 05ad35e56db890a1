package command_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// withReport runs a script in a folder that has a report, r.json.
func withReport(t *testing.T, script string) rig.Result {
	t.Helper()
	return shell(t, "cp '"+rig.Path("report/merge/testdata/version1.json")+"' r.json; "+script)
}

func TestTheFormatComesFromTheFlagOrTheExtension(t *testing.T) {
	const text, json, pprof, html = "fault: ", "{\n", "\x1f\x8b", "<!DOCTYPE html>"
	for args, start := range map[string]string{
		"":                                    text,
		"--format html":                       html,
		"--format pprof":                      pprof,
		"--format JSON -o -":                  json,
		"-o out.txt; cat out.txt":             text,
		"-o out.HTML; cat out.HTML":           html,
		"-o out.pb.gz; cat out.pb.gz":         pprof,
		"-o r.json; cat r.json":               json,
		"--format text -o a.html; cat a.html": text,
	} {
		if got := withReport(t, "oclproxy report r.json "+args); !strings.HasPrefix(got.Stdout, start) || got.Stderr != "" || got.Status != 0 {
			t.Errorf("%q: want output that starts with %q\n%s", args, start, got)
		}
	}
}

func TestTheOutputIsReplacedWholeOrNotAtAll(t *testing.T) {
	got := withReport(t, `echo old >out; ln out reader; oclproxy report -o out r.json missing.json; cat out
		oclproxy report -o out r.json; head -c 6 out; cat reader
		ln -s target link; oclproxy report -o link r.json; cmp out target; ls -A`)
	rig.ExpectEqual(t, "the files", got.Stdout, "old\nfault:old\nlink\nout\nr.json\nreader\ntarget\n")
}

func TestLiveSitesAreShownUntilTheProcessHasEnded(t *testing.T) {
	if ended := withReport(t, "oclproxy report r.json"); strings.Contains(ended.Stdout, "alive: ") {
		t.Error(ended)
	}
	running := withReport(t, `sed -i 's/"ended": true/"ended": false/' r.json; oclproxy report r.json`)
	if !strings.Contains(running.Stdout, "\nalive: 1 buffer, 4096 bytes\n  made by clCreateBuffer at:\n    #0 kept_parents ") {
		t.Error(running)
	}
}

func TestReportSaysWhatIsWrong(t *testing.T) {
	for script, message := range map[string]string{
		`oclproxy report`:                                    "name a JSON report",
		`oclproxy report --format xml r.json`:                `text, json, pprof or html, not "xml"`,
		`oclproxy report -o out.pdf r.json`:                  "out.pdf: add --format",
		`oclproxy report -o missing/out.html r.json`:         "cannot write missing/out.html: no such file",
		`head -c 99 r.json >cut; oclproxy report r.json cut`: "cut is truncated",
		`oclproxy report $'\e[2J.json'`:                      `\\x1b\[2J.json: no such file`,
	} {
		expectFailure(t, withReport(t, script), 125, message)
	}
}

func TestAProfileIsNotWrittenToATerminal(t *testing.T) {
	got := withReport(t, `script -qec 'oclproxy report --format pprof r.json' typescript`)
	if got.Status != 125 || !strings.HasPrefix(got.Stdout, "oclproxy: ") || !strings.Contains(got.Stdout, "name a file with -o") {
		t.Error(got)
	}
}
