package report_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"oclproxy.example/oclproxy/report"
)

func leakIn(function string) *report.Finding {
	return &report.Finding{Kind: report.Leak, Objects: report.Group{Made: report.Stack{{Function: function}}}}
}

// matches is what a pattern means, written without regular expressions.
func matches(pattern, name string) bool {
	pattern, fromStart := strings.CutPrefix(pattern, "^")
	pattern, toEnd := strings.CutSuffix(pattern, "$")
	parts := strings.Split(pattern, "*")
	for i, part := range parts {
		at := strings.Index(name, part)
		if toEnd && i == len(parts)-1 {
			at = len(name) - len(part)
		}
		if at < 0 || !strings.HasPrefix(name[at:], part) || fromStart && i == 0 && at > 0 {
			return false
		}
		name = name[at+len(part):]
	}
	return true
}

func FuzzSuppressionPattern(f *testing.F) {
	f.Add("^up*d$", "upload")
	f.Add("lib*.so", "/lib/libaXso")
	f.Add(`C:\*\a.c`, `C:\src\a.c`)
	f.Add("operator[]", "v::operator[](int)")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if strings.ContainsAny(pattern, "\r\n") || name == "" || !utf8.ValidString(name) {
			return
		}
		all, problems := report.ParseSuppressions(strings.NewReader("leak:" + pattern))
		if len(all)+len(problems) != 1 {
			t.Fatalf("one line gave %v, %v", all, problems)
		}
		if want := problems == nil && matches(strings.TrimSpace(pattern), name); all.Hide(leakIn(name)) != want {
			t.Errorf("hidden should be %t", want)
		}
		if all.Hide(&report.Finding{Kind: report.Fault, Called: report.Stack{{Function: name}}}) {
			t.Error("a leak's pattern hides a fault")
		}
	})
}

// No line is passed over in silence, and none spoils the next.
func FuzzSuppressionFile(f *testing.F) {
	f.Add("# a note\r\n\r\n LEAK : a*b \rfault:^$\nnonsense")
	f.Add("leak:\xff")
	f.Fuzz(func(t *testing.T, text string) {
		text = "\n" + text + "\nleak:^last$"
		lines := 0
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				lines++
			}
		}
		all, problems := report.ParseSuppressions(strings.NewReader(text))
		if len(all)+len(problems) != lines || !all.Hide(leakIn("last")) {
			t.Errorf("%d lines gave %v, %v", lines, all, problems)
		}
	})
}
