package runtimes_test

import (
	"regexp"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestPyOpenCL(t *testing.T) {
	t.Parallel()
	// Debian's pyopencl belongs to Debian's Python, which need not come first in PATH.
	result := rig.On(rig.PoCL).Proxied().Succeed(t, "/usr/bin/python3", rig.Path("tests/programs/arrays.py"))
	if result.Stdout != "49995000\n" {
		t.Errorf("want the sum of 0 to 9,999\n%s", result)
	}
	wantQuietProxy(t, result)
}

func TestLuaFinalizerThatReleasesAgain(t *testing.T) {
	rig.OnEachRuntime(t, func(t *testing.T, bare rig.Setup) {
		result := bare.Proxied().Succeed(t, "luajit", rig.Path("tests/programs/finalizer.lua"))
		if result.Stdout != "counted 200, refused 200\n" {
			t.Error(result)
		}
		wantLog(t, result, "clReleaseEvent|event")
	})
}

func TestClpeakLatency(t *testing.T) {
	t.Parallel()
	compareClpeak(t, rig.On(rig.PoCL), "--kernel-latency")
}

var clpeakFigure = regexp.MustCompile(`: \d+(\.\d+)?`)

// compareClpeak compares all but the figures, because clpeak prints errors in their place and still exits with 0.
func compareClpeak(t *testing.T, bare rig.Setup, args ...string) {
	want, got := bare.Succeed(t, "clpeak", args...), bare.Proxied().Succeed(t, "clpeak", args...)
	if !regexp.MustCompile(`Kernel launch latency : \d`).MatchString(got.Stdout) {
		t.Errorf("clpeak did not reach its last figure\n%s", got)
	}
	wantSame(t, clpeakFigure.ReplaceAllString(want.Stdout, ":"), clpeakFigure.ReplaceAllString(got.Stdout, ":"))
	wantQuietProxy(t, got)
}
