package gomodule_test

import (
	"os"
	"regexp"
	"testing"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

var self = must.Get(os.Executable())

func TestEndingsReleaseInOrder(t *testing.T) {
	for _, ending := range []string{"return", "sigterm", "context", "scope"} {
		t.Run(ending, func(t *testing.T) {
			result, record := rig.OnDriver(t, "COMPLETE=finish").With(rig.Patient).Recorded(t, self, "ending", ending)
			rig.ExpectEqual(t, result.String(), result.Status, 0)
			record.RequireOrderlyRelease(t)
			if ending == "scope" {
				made := record.Notes("new")
				record.RequireSequence(t, "released kernel#1", "released program#1", "new "+made[len(made)-1], "released context#1")
			}
		})
	}
}

func TestStrictModeNamesTheGoLine(t *testing.T) {
	result := rig.OnDriver(t).With(rig.Patient, "OCL_PROXY_STRICT=1").Run(t, self, "ending", "return")
	if result.Status != 23 || !regexp.MustCompile(`leakAndEnd.*main_test\.go:\d+`).MatchString(result.Stderr) {
		t.Error(result)
	}
}

func TestAPanicCleansNothingUp(t *testing.T) {
	result, record := rig.OnDriver(t).With("OCL_PROXY_STRICT=1").Recorded(t, self, "ending", "panic")
	rig.ExpectEqual(t, "the status", result.Status, 2)
	rig.ExpectEqual(t, "the log", result.Log(), nil)
	rig.ExpectEqual(t, "released", record.Notes("released"), nil)
}

func TestNoDriverIsAnError(t *testing.T) {
	result := rig.On().With("OCL_PROXY_VENDORS="+t.TempDir()).Run(t, self, "ending", "return")
	if result.Status != 1 || result.Stdout != "true\n" {
		t.Error(result)
	}
}

func TestNothingIsWrappedTwice(t *testing.T) {
	// glibc names each library that it starts.
	result, record := rig.PatientOnDriver(t).With("LD_DEBUG=libs").Recorded(t, self, "ending", "return")
	if result.Status != 0 || result.Log() != nil || regexp.MustCompile(`calling init: .*liboclproxy-core`).MatchString(result.Stderr) {
		t.Error(result)
	}
	record.RequireOrderlyRelease(t)
}

func TestAFailedWaitIsNotTheCommandsEnd(t *testing.T) {
	result := rig.OnDriver(t, "COMPLETE=50", "FAIL=clWaitForEvents=-5").With(rig.Patient).Succeed(t, self, "ending", "read")
	rig.ExpectEqual(t, "what was read", result.Stdout, "[1 2 3]\n[1 2 3]\n")
}

func TestContextsCanBeClosedAtTheSameTime(t *testing.T) {
	rig.OnDriver(t).With(rig.Patient).Succeed(t, self, "ending", "closes")
}
