package command_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestFlagsSetTheirVariables(t *testing.T) {
	for flags, want := range map[string]string{
		"--strict --observe --disable":            "DISABLE=true INSPECT=1 OBSERVE=true STRICT=true",
		"--strict=off --inspect=0":                "INSPECT=0 STRICT=off",
		"--deadline 500ms":                        "DEADLINE=500ms INSPECT=1 STRICT=1",
		"--report r-%p.json --log=sub/../log":     "INSPECT=1 LOG=HERE/log REPORT=HERE/r-%p.json STRICT=1",
		"--suppressions a.icd":                    "INSPECT=1 STRICT=1 SUPPRESSIONS=HERE/a.icd",
		"--vendors sub:a.icd:libpocl.so.2:own.so": "INSPECT=1 STRICT=1 VENDORS=HERE/sub:HERE/a.icd:libpocl.so.2:HERE/own.so",
	} {
		got := shell(t, `mkdir sub; touch a.icd own.so; OCL_PROXY_STRICT=1 oclproxy run `+flags+` env |
			grep -v _RUN_ | sed -n "s,$PWD,HERE,g; s/^OCL_PROXY_//p" | sort`)
		rig.ExpectEqual(t, flags, strings.Join(strings.Fields(got.Stdout), " "), want)
	}
}

func TestRelativePathsHoldForAChildInAnotherFolder(t *testing.T) {
	got := shell(t, `mkdir sub; echo libpocl.so.2 >own.icd; echo leak:leaks >known; export OCL_ICD_VENDORS=$PWD/sub
		oclproxy run --strict --report r.json --log log --suppressions known --vendors own.icd sh -c 'cd sub; "$0" leaks' `+
		rig.Program(t, "strict_findings.c")+` && cat log && oclproxy report r.json && ls sub`)
	const summary = "SUMMARY: 0 faults, 0 leaked objects (0 bytes), 0 other findings; 3 findings suppressed\n"
	rig.ExpectEqual(t, "the run", got, rig.Result{Stdout: "oclproxy: " + summary + summary})
}

func TestABadFlagIsRefusedBeforeTheProgramStarts(t *testing.T) {
	for flags, message := range map[string]string{
		"--deadline soon":             `"soon".*--deadline.*such as 500ms`,
		"--deadline 0":                "--deadline.*above zero",
		"--strict=maybe":              "--strict.*1 or 0",
		"--report ''":                 "--report.*empty",
		"--report .":                  "--report.*folder",
		"--report missing/r.json":     "--report.*missing: no such file",
		"--log missing/log":           "--log.*missing: no such file",
		"--suppressions missing":      "--suppressions.*no such file",
		"--suppressions .":            "--suppressions.*folder",
		"--vendors .:missing.icd":     "--vendors.*missing.icd: no such file",
		"--vendors lib/libmissing.so": "--vendors.*libmissing.so: no such file",
	} {
		expectFailure(t, shell(t, "oclproxy run "+flags+" echo started"), 125, message)
	}
}
