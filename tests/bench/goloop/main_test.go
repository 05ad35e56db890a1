package main

import (
	"regexp"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestPrintsARow(t *testing.T) {
	t.Setenv("OCL_ICD_VENDORS", rig.PoCL.Library)
	var row strings.Builder
	if err := compare(&row, rig.Program(t, "round_trip.c"), 16, 3, 2); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`C [\d.]+ µs, cl [\d.]+ µs, [-+][\d.]+%`).MatchString(row.String()) {
		t.Errorf("want two times and their difference: %s", &row)
	}
}
