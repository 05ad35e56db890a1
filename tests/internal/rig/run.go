package rig

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// defaultTimeout only catches hangs, so it leaves room for a very busy machine.
const defaultTimeout = 2 * time.Minute

// A Setup says how to run a program.
type Setup struct {
	Runtimes []Runtime     // all that the program can see
	Loader   Loader        // the system's if zero
	Proxy    bool          // run through `oclproxy run`
	Env      []string      // NAME=value; these win over what the rig sets
	Timeout  time.Duration // when a run counts as hung; defaultTimeout if zero
}

// On gives a Setup that runs programs on these runtimes, without the proxy.
func On(runtimes ...Runtime) Setup { return Setup{Runtimes: runtimes} }

// Proxied gives the same Setup with the proxy.
func (s Setup) Proxied() Setup {
	s.Proxy = true
	return s
}

// With gives the same Setup with more environment variables.
func (s Setup) With(env ...string) Setup {
	s.Env = slices.Concat(s.Env, env)
	return s
}

// Run runs a program to its end. It fails the test if the program cannot start or hangs.
func (s Setup) Run(t testing.TB, program string, args ...string) Result {
	t.Helper()
	result, hung := s.Try(t, program, args...)
	if hung {
		t.Fatalf("%s %q hung (proxy: %t)\n%s", filepath.Base(program), args, s.Proxy, result)
	}
	return result
}

// Try is Run for a program that may hang, and is then killed.
func (s Setup) Try(t testing.TB, program string, args ...string) (result Result, hung bool) {
	t.Helper()
	cmd, ctx := s.Command(t, program, args...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}

	result = Result{Stdout: plainText(stdout.String()), Stderr: plainText(stderr.String()), Status: cmd.ProcessState.ExitCode()}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		result.Signal = status.Signal()
	}
	return result, ctx.Err() != nil
}

// Command prepares a program, for a test that talks to it. It is killed when the context ends: on a hang, or with the test.
func (s Setup) Command(t testing.TB, program string, args ...string) (*exec.Cmd, context.Context) {
	t.Helper()
	if s.Proxy {
		program, args = Product(t, CommandFile), slices.Concat([]string{"run", "--", Native(program)}, args)
	}
	program, args = launch(program, args)
	ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(s.Timeout, defaultTimeout))
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Dir = s.environment(t), t.TempDir()
	// A group of its own lets a hung program be killed together with its children.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = defaultTimeout
	return cmd, ctx
}

// Succeed is Run for a program that must end with status 0.
func (s Setup) Succeed(t testing.TB, program string, args ...string) Result {
	t.Helper()
	result := s.Run(t, program, args...)
	if result.Status != 0 {
		t.Fatalf("%s %q failed (proxy: %t)\n%s", filepath.Base(program), args, s.Proxy, result)
	}
	return result
}

// Cases lists the named cases of a program built on tests/programs/common.h.
func Cases(t testing.TB, program string) []string {
	t.Helper()
	cases := strings.Fields(Setup{}.Succeed(t, program).Stdout)
	if len(cases) == 0 {
		t.Fatalf("%s lists no cases", program)
	}
	return cases
}

func (s Setup) environment(t testing.TB) []string {
	t.Helper()
	// The developer's own OpenCL settings must not reach the program.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "OCL_") || strings.HasPrefix(entry, "OPENCL_")
	})
	env = append(env, s.loaderEnvironment(t)...)
	for _, runtime := range s.Runtimes {
		env = append(env, runtime.Env...)
	}
	return append(env, s.Env...)
}

// A Result is how a program ended and what it printed.
type Result struct {
	Stdout, Stderr string
	Status         int            // -1 if a signal ended it
	Signal         syscall.Signal // 0 if it exited
}

// Log gives the lines that the proxy wrote to standard error, without their "oclproxy: " prefix.
func (r Result) Log() []string {
	var lines []string
	for line := range strings.SplitSeq(r.Stderr, "\n") {
		if message, found := strings.CutPrefix(line, "oclproxy: "); found {
			lines = append(lines, message)
		}
	}
	return lines
}

func (r Result) String() string {
	ending := fmt.Sprint("status ", r.Status)
	if r.Signal != 0 {
		ending = fmt.Sprint("signal: ", r.Signal)
	}
	return fmt.Sprintf("%s\n--- stdout\n%s--- stderr\n%s", ending, r.Stdout, r.Stderr)
}
