package strict_test

import (
	"fmt"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func suppressing(t *testing.T, lines string) rig.Setup {
	return onDriver(t).With("OCL_PROXY_SUPPRESSIONS=" + write(t, "known.supp", lines))
}

func TestSuppressionsHideWhatTheyMatchAndAreCounted(t *testing.T) {
	const faults, leaks = "2 faults, ", "19 leaked objects (2822 bytes), "
	others, program := "3 other findings", "/strict_findings"
	finished, tidied := "2 other findings; 1 finding suppressed", "1 other finding; 2 findings suppressed"
	if rig.Windows { // see atExit
		others, program = "1 other finding", `\strict_findings.exe`
		finished, tidied = others, "0 other findings; 1 finding suppressed"
	}
	for lines, want := range map[string]string{
		"fault:stale_use":                    "1 fault, " + leaks + others + "; 1 finding suppressed",
		"leak:^leaks$":                       faults + "5 leaked objects (72 bytes), " + others + "; 3 findings suppressed",
		"leak:un*anced":                      faults + "18 leaked objects (2814 bytes), " + others + "; 1 finding suppressed",
		"leak:programs/strict_findings.c":    faults + "0 leaked objects (0 bytes), " + others + "; 8 findings suppressed",
		"leak:" + program + "$":              faults + "0 leaked objects (0 bytes), " + others + "; 8 findings suppressed",
		"unfinished:main":                    faults + leaks + finished,
		"\ufeffmapped:main\r\n unset:main\r": faults + leaks + tidied,
		"# leak:main\n\nleak:^eaks":          faults + leaks + others,
		"fault:leaks":                        faults + leaks + others,
	} {
		result := suppressing(t, lines).Run(t, findings(t), "everything")
		log := result.Log()
		rig.ExpectEqual(t, lines, log[len(log)-1], "SUMMARY: "+want)
		rig.ExpectEqual(t, "the status", result.Status, findingsStatus)
	}
}

func TestARunWithEverythingSuppressedSucceeds(t *testing.T) {
	result, path := reported(t, suppressing(t, "fault:*\nleak:*\nunfinished:*\nmapped:*\nunset:*\n"), findings(t), "everything")
	summary := fmt.Sprintf("SUMMARY: 0 faults, 0 leaked objects (0 bytes), 0 other findings; %d findings suppressed", 10+otherFindings())
	rig.ExpectEqual(t, "the run", result, rig.Result{Stderr: "oclproxy: " + summary + "\n"})
	rig.ExpectEqual(t, "the stored report", convert(t, path), summary+"\n")
}

func TestABadLineIsNamedByNumberAndTheRestApply(t *testing.T) {
	result := suppressing(t, "# known\nleaks\nrace:main\n\nleak:\nleak:leaks\n").Succeed(t, findings(t), "leaks")
	expectMatches(t, result.Stderr, `known\.supp: line 2: .*KIND:PATTERN`, `known\.supp: line 3: `, `known\.supp: line 5: `, "3 findings suppressed$")
	rig.ExpectEqual(t, "lines logged", len(result.Log()), 4)
}
