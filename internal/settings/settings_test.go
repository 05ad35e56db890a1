package settings_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"oclproxy.example/oclproxy/internal/settings"
)

func TestValuesReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"": 2 * time.Second, "500ms": 500 * time.Millisecond, " 5 S\r": 5 * time.Second, "3": 3 * time.Second, "0.5": time.Second / 2,
	} {
		t.Setenv(settings.DeadlineVariable, text)
		if got, complaints := settings.Read(); got.Deadline != want || complaints != nil {
			t.Errorf("%q gave %v, %v", text, got.Deadline, complaints)
		}
	}
	for text, want := range map[string]bool{"1": true, " TRUE\r\n": true, "On": true, "0": false, "No": false, "": false} {
		t.Setenv(settings.ObserveVariable, text)
		if got, complaints := settings.Read(); got.Observe != want || complaints != nil {
			t.Errorf("%q gave %v, %v", text, got.Observe, complaints)
		}
	}
	t.Setenv(settings.VendorsVariable, ": a b.icd ::/lib/c.so\r")
	if got, _ := settings.Read(); !slices.Equal(got.Vendors, []string{"a b.icd", "/lib/c.so"}) {
		t.Errorf("vendors are %q", got.Vendors)
	}
}

func TestANonsenseValueIsNamedAndReplacedByTheDefault(t *testing.T) {
	for _, bad := range [][2]string{
		{settings.DeadlineVariable, "soon"}, {settings.DeadlineVariable, "-1s"}, {settings.DeadlineVariable, "0"},
		{settings.DisableVariable, "maybe"},
	} {
		t.Run(bad[1], func(t *testing.T) {
			t.Setenv(bad[0], bad[1])
			got, complaints := settings.Read()
			if got.Deadline != 2*time.Second || got.Disable || len(complaints) != 1 ||
				!strings.HasPrefix(complaints[0].Error(), bad[0]+" takes ") {
				t.Errorf("got %+v, %v", got, complaints)
			}
		})
	}
}
