package main

import (
	"regexp"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestPrintsStrictModesFigures(t *testing.T) {
	var table strings.Builder
	if err := small(t).printStrict(&table, rig.Program(t, "strict_many.c"), 1000); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`buffer( +-?\d+\.\d){3}\n +event( +-?\d+\.\d){3}\n\n1000 leaked .*: \d+\.\d\d s`).MatchString(table.String()) {
		t.Errorf("want two rows and a time:\n%s", &table)
	}
}
