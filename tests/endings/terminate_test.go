package endings_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestTerminatingProcessDiesAsItDoesBare(t *testing.T) {
	const exited, onWorker = "stdio\nstatus 7", "COMPLETE=1"
	for _, test := range []struct{ name, script, ending string }{
		{name: "sigterm", ending: "SIGTERM"},
		{name: "sigint", ending: "SIGINT"},
		{name: "sigquit", ending: "SIGQUIT"},
		{name: "sigkill", ending: "SIGKILL"},
		{name: "sigpipe", ending: "SIGPIPE"},
		{name: "sigbus", ending: "SIGBUS"},
		{name: "sigfpe", ending: "SIGFPE"},
		{name: "sigsegv", ending: "SIGSEGV"},
		{name: "segfault", ending: "SIGSEGV"},
		{name: "segfault_on_other_thread", ending: "SIGSEGV"},
		{name: "segfault_in_driver", ending: "SIGSEGV"},
		{name: "segfault_in_callback", ending: "SIGSEGV"},
		{name: "stack_overflow", ending: "SIGSEGV"},
		{name: "aborts", ending: "SIGABRT"},
		{name: "exits_at_once", ending: "status 7"},
		{name: "exits_quickly", ending: "status 7"},
		{name: "exit_in_callback", ending: exited},
		{name: "exit_in_callback", script: onWorker, ending: exited},
		{name: "exit_in_stalled_finish", script: "STALL=clFinish=forever", ending: exited},
		{name: "exit_in_stalled_build", script: "STALL=clBuildProgram=forever", ending: exited},
	} {
		t.Run(strings.TrimSpace(test.name+" "+test.script), func(t *testing.T) {
			program, bare := rig.Program(t, "ending_terminates.c"), rig.OnDriver(t, strings.Fields(test.script)...)
			want, _ := bare.Recorded(t, program, test.name)
			if !strings.HasPrefix(want.Stdout, test.ending) {
				t.Fatalf("without the proxy, want %q; got %s", test.ending, want)
			}
			got, record := bare.Proxied().Recorded(t, program, test.name)
			rig.ExpectEqual(t, "the ending", got, want)
			rig.ExpectEqual(t, "releases", releases(record.After(t, "new buffer#1")), nil)
		})
	}
}
