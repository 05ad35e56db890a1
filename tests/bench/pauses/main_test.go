package main

import (
	"regexp"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestPrintsARowForEachRound(t *testing.T) {
	var table strings.Builder
	err := measure(&table, rig.Product(t, "bin/oclproxy"), rig.Library(t, "idle_driver.c"), rig.Program(t, "admin_holds.c"), "1000")
	if rows := regexp.MustCompile(`(?m)^( +\d+\.\d+){3}$`).FindAllString(table.String(), -1); err != nil || len(rows) != rounds {
		t.Errorf("want %d rows of three figures; got %v:\n%s", rounds, err, &table)
	}
}
