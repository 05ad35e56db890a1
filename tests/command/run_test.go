// Package command_test tests the oclproxy command.
package command_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// shell runs a script in which oclproxy is a command, in an empty folder, on PoCL.
func shell(t *testing.T, script string) rig.Result {
	t.Helper()
	path := rig.Product(t, "bin") + ":" + os.Getenv("PATH")
	return rig.On(rig.PoCL).With("PATH="+path).Run(t, "bash", "-c", script)
}

func expectFailure(t *testing.T, got rig.Result, status int, message string) {
	t.Helper()
	if got.Status != status || got.Stdout != "" || !regexp.MustCompile(`^oclproxy: .*`+message+`.*\n$`).MatchString(got.Stderr) {
		t.Errorf("want status %d and only one line, matching %q\n%s", status, message, got)
	}
}

func TestWhatTheProgramGets(t *testing.T) {
	proxy, err := filepath.EvalSymlinks(rig.Product(t, "lib/liboclproxy.so"))
	if err != nil {
		t.Fatal(err)
	}
	printSaved := fmt.Sprintf(`sh -c 'echo "${%s-unset} ${%s-unset}"'`, settings.RunVendors, settings.RunFilenames)
	for name, test := range map[string]struct{ script, want string }{
		"arguments":       {`oclproxy run -- printf '[%s]' 'a b' '' --`, "[a b][][--]"},
		"its own flags":   {`oclproxy run printf '[%s]' --help -h --`, "[--help][-h][--]"},
		"standard input":  {`echo hello | oclproxy run cat`, "hello"},
		"standard error":  {`oclproxy run sh -c 'echo hello >&2' 2>&1 | grep -v ^oclproxy:`, "hello"},
		"descriptors":     {`oclproxy run sh -c 'cat <&3; cat <&4; cat <&9' 3<<<a 4<<<b 9<<<c`, "a\nb\nc"},
		"no more of them": {`ls /proc/self/fd >bare; oclproxy run ls /proc/self/fd >run; diff bare run && echo same`, "same"},
		"its status":      {`oclproxy run sh -c 'exit 42'; echo $?`, "42"},
		"a relative PATH": {`cp /bin/echo hello; PATH=.:$PATH oclproxy run hello there`, "there"},
		"the proxy":       {`oclproxy run printenv OCL_ICD_VENDORS OCL_ICD_FILENAMES`, proxy + "\n" + proxy},
		"through a link":  {`ln -s "$(command -v oclproxy)" link; ./link run printenv OCL_ICD_VENDORS`, proxy},
		"saved values":    {`OCL_ICD_VENDORS=/a OCL_ICD_FILENAMES=b:c oclproxy run ` + printSaved, "/a b:c"},
		"saved emptiness": {`OCL_ICD_VENDORS= oclproxy run ` + printSaved, "unset"},
		"nested":          {`OCL_ICD_VENDORS=/a oclproxy run oclproxy run ` + printSaved, "/a unset"},
		"nested, changed": {`oclproxy run env OCL_ICD_VENDORS=/b oclproxy run ` + printSaved, "/b unset"},
		"nested, unset":   {`oclproxy run env -u OCL_ICD_VENDORS oclproxy run ` + printSaved, "unset unset"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := shell(t, test.script); strings.TrimSpace(got.Stdout) != test.want {
				t.Errorf("want %q\n%s", test.want, got)
			}
		})
	}
}

func TestFailuresSayWhatIsWrong(t *testing.T) {
	const install = `mkdir -p "$d/bin" "$d/lib"; cp "$(command -v oclproxy)" "$d/bin"; cd "$d"; `
	for name, test := range map[string]struct {
		script, message string
		status          int
	}{
		"no program":      {`oclproxy run`, "name a program", 125},
		"unknown flag":    {`oclproxy run --fast true`, "--fast", 125},
		"not in PATH":     {`oclproxy run no-such-program`, "no-such-program.*not found", 127},
		"no such file":    {`oclproxy run ./missing`, "missing.*no such file", 127},
		"not executable":  {`touch plain; oclproxy run ./plain`, "plain.*permission denied", 126},
		"no TMPDIR":       {`TMPDIR=missing oclproxy run true`, "TMPDIR", 125},
		"no proxy":        {`d=a; ` + install + `bin/oclproxy run true`, `liboclproxy\.so.*make build`, 125},
		"no core":         {`d=a; ` + install + `touch lib/liboclproxy.so; bin/oclproxy run true`, `core\.so.*make build`, 125},
		"colon in a path": {`d=a:b; ` + install + `bin/oclproxy run true`, `a:b.*':'`, 125},
	} {
		t.Run(name, func(t *testing.T) {
			expectFailure(t, shell(t, test.script), test.status, test.message)
		})
	}
}

func TestSaysWhenTheProxyIsNeverReached(t *testing.T) {
	for command, lines := range map[string]int{
		"true":                        1,
		"oclproxy run true":           2,
		"clinfo --list":               0,
		"oclproxy run clinfo --list":  0,
		"sh -c 'cd /; clinfo --list'": 0,
	} {
		t.Run(command, func(t *testing.T) {
			got := shell(t, "TMPDIR=. oclproxy run "+command+" >/dev/null && ls -A")
			if got.Status != 0 || len(got.Log()) != lines || strings.Count(got.Stderr, "never reached the proxy") != lines {
				t.Errorf("want %d warnings\n%s", lines, got)
			}
			if got.Stdout != "" {
				t.Errorf("left behind: %s", got.Stdout)
			}
		})
	}
}

func TestVersion(t *testing.T) {
	output, err := exec.Command(rig.Product(t, "bin/oclproxy"), "version").Output()
	if err != nil || !regexp.MustCompile(`^oclproxy \S+ go\S+ \w+/\w+\n$`).Match(output) {
		t.Errorf("got %q, %v", output, err)
	}
}
