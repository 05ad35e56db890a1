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
		leaks:      rig.Program(t, "reclaim_timing.c"),
		iterations: 2000,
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
	leakRow := regexp.MustCompile(`(?m)^ *(released|leaked), (bare|with the proxy) +\d+( +\d+\.\d){2}$`)
	if rows := leakRow.FindAllString(table.String(), -1); len(rows) != 4 {
		t.Errorf("want four rows for the leaking loop and its twin:\n%s", &table)
	}
}
