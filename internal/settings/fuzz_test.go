package settings_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/internal/settings"
)

func readWith(variable, value string) (settings.Settings, []error) {
	defer func(lookup func(string) string) { settings.Lookup = lookup }(settings.Lookup)
	settings.Lookup = func(name string) string { return map[string]string{variable: value}[name] }
	return settings.Read()
}

func FuzzSettings(f *testing.F) {
	for _, value := range []string{"", "1", " On\r", "500ms", "1m 30s", "0.5", "-1", "NaN", "1e400", "a.icd: b.so::", "log\n%p"} {
		f.Add(value)
	}
	defaults, _ := readWith("", "")
	f.Fuzz(func(t *testing.T, value string) {
		for _, variable := range []string{settings.DeadlineVariable, settings.StrictVariable} {
			got, complaints := readWith(variable, value)
			if got.Deadline <= 0 || len(complaints) > 1 {
				t.Errorf("%s gave %+v, %v", variable, got, complaints)
			}
			for _, complaint := range complaints {
				if line := complaint.Error(); !strings.HasPrefix(line, variable) || strings.ContainsAny(line, "\r\n") {
					t.Errorf("%q is not one line about %s", line, variable)
				}
				if got.Deadline != defaults.Deadline || got.Strict {
					t.Errorf("%q, but got %+v", complaint, got)
				}
			}
			if again, _ := readWith(settings.DeadlineVariable, got.Deadline.String()); again.Deadline != got.Deadline {
				t.Errorf("%v reads back as %v", got.Deadline, again.Deadline)
			}
		}
		if got, _ := readWith(settings.LogVariable, value); filepath.IsAbs(got.Log) != (strings.TrimSpace(value) != "") {
			t.Errorf("the log is %q", got.Log)
		}
		paths := settings.PathList(value)
		if again := settings.PathList(strings.Join(paths, string(os.PathListSeparator))); slices.Contains(paths, "") || !slices.Equal(again, paths) {
			t.Errorf("%q reads back as %q", paths, again)
		}
	})
}
