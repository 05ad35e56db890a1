package main

import (
	"regexp"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func small(t *testing.T) benchmark {
	return benchmark{
		oclproxy:   rig.Product(t, "bin/oclproxy"),
		driver:     rig.Library(t, "idle_driver.c"),
		workloads:  rig.Program(t, "workloads.c"),
		iterations: 10,
	}
}

func TestPrintsARowForEachWorkload(t *testing.T) {
	var table strings.Builder
	if err := small(t).print(&table); err != nil {
		t.Fatal(err)
	}
	if rows := regexp.MustCompile(`(?m)^ *\S+( +-?\d+\.\d){3}$`).FindAllString(table.String(), -1); len(rows) != 6 {
		t.Errorf("want six rows of three figures:\n%s", &table)
	}
}
