package admin_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

// A transition is a command, and the one that ran before it.
type transition struct{ before, command string }

func onEachTransition(t *testing.T, test func(*testing.T, transition)) {
	for _, tr := range []transition{
		{"uninstall", "install"}, {"install", "uninstall"},
		{"install", "install --layer"}, {"install --layer", "install"}, {"install --layer", "uninstall"},
	} {
		t.Run(tr.before+" then "+tr.command, func(t *testing.T) {
			t.Parallel()
			test(t, tr)
		})
	}
}

// survives interrupts a transition and goes on from there in each way. It reports whether there was anything to interrupt.
func (tr transition) survives(t *testing.T, interrupt func(machine) bool) bool {
	m := newMachine(t, driver(t, "alpha"), driver(t, "beta"))
	original := m.files(t)
	for _, next := range []string{"install", "uninstall"} {
		m.change(t, strings.Fields(tr.before)...)
		if !interrupt(m) {
			return false
		}
		var names []string
		for _, platform := range m.platforms(t) {
			names = append(names, strings.Fields(platform)[0])
		}
		rig.ExpectEqual(t, "the platforms after the interruption", names, []string{"alpha", "beta"})
		if next == "install" {
			m.change(t, strings.Fields(tr.command)...)
			m.change(t, "install")
			m.expectPlatforms(t, "alpha protected", "beta protected")
		}
		m.change(t, "uninstall")
		rig.ExpectEqual(t, "the files", m.files(t), original)
	}
	return true
}

func TestStoppedAfterEachStep(t *testing.T) {
	onEachTransition(t, func(t *testing.T, tr transition) {
		steps := 0
		for tr.survives(t, func(m machine) bool {
			plan, err := install.Uninstall(m.vendors)
			if tr.command != "uninstall" {
				plan, err = install.Install(m.vendors, edge(t), tr.command != "install")
			}
			check(t, err)
			for _, step := range plan.Steps[:steps] {
				check(t, step.Do())
			}
			return steps < len(plan.Steps)
		}) {
			steps++
		}
		if steps < 3 {
			t.Errorf("the plan has only %d steps", steps)
		}
	})
}

// This reaches inside a step. strace kills as the call begins, so fsync stands for a file that has no name yet.
func TestKilledAtEachSystemCall(t *testing.T) {
	onEachTransition(t, func(t *testing.T, tr transition) {
		kills := 0
		for _, call := range []string{"fsync", "/^rename", "linkat", "unlinkat", "mkdirat"} {
			for nth := 1; tr.survives(t, func(m machine) bool {
				result := m.Run(t, "strace", slices.Concat(
					[]string{"-f", "--trace=" + call, fmt.Sprintf("--inject=%s:signal=KILL:when=%d", call, nth), command(t)},
					strings.Fields(tr.command), []string{"--vendors-dir", m.vendors})...)
				if result.Status != 0 && result.Signal != syscall.SIGKILL {
					t.Fatal(result)
				}
				return result.Status != 0
			}); nth++ {
				kills++
			}
		}
		if kills == 0 {
			t.Error("the command was never killed")
		}
	})
}
