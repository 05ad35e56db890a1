package command_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

const realTimeSignal = syscall.Signal(40)

func TestDiesOfTheProgramsSignal(t *testing.T) {
	for _, signal := range []syscall.Signal{
		syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGKILL, syscall.SIGSEGV, syscall.SIGPIPE, realTimeSignal,
	} {
		got := shell(t, fmt.Sprintf(`ulimit -c 0; exec env --default-signal oclproxy run sh -c 'kill -%d $$'`, signal))
		if got.Signal != signal {
			t.Errorf("want %v\n%s", signal, got)
		}
	}
}

func TestIgnoredSignalsStayIgnored(t *testing.T) {
	for _, ignored := range []string{"HUP", "INT,QUIT", "PIPE,TERM,USR1,TTOU,XFSZ"} {
		got := shell(t, `for run in "" "oclproxy run"; do env --ignore-signal=`+ignored+` $run grep SigIgn /proc/self/status; done`)
		if bare, run, _ := strings.Cut(got.Stdout, "\n"); bare+"\n" != run {
			t.Errorf("ignoring %s: %s", ignored, got)
		}
	}
}

func TestStatusSurvivesAnIgnoredSIGCHLD(t *testing.T) {
	if got := shell(t, `env --ignore-signal=CHLD oclproxy run sh -c 'exit 9'`); got.Status != 9 {
		t.Error(got)
	}
}

func TestPassesSignalsOn(t *testing.T) {
	run := listen(t, "in_own_group")
	for _, signal := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGWINCH, realTimeSignal, syscall.SIGTERM,
	} {
		run.sendAndHear(signal)
	}
	if err := run.cmd.Wait(); err != nil {
		t.Errorf("the program ended well, but oclproxy: %v", err)
	}
}

func TestLeavesTerminalSignalsToTheTerminal(t *testing.T) {
	run := listen(t, "in_own_group")
	must(t, run.keyboard.SetDeadline(time.Now().Add(time.Minute)))
	for _, key := range []string{"\x03", "\x1c"} {
		_, err := run.keyboard.WriteString(key)
		must(t, err)
		// The terminal echoes ^C after it has sent the signal.
		_, err = io.ReadFull(run.keyboard, make([]byte, len("^C")))
		must(t, err)
	}
	run.sendAndHear(syscall.SIGTERM)
}

func TestPassesOnAHangUpThatOnlyItGets(t *testing.T) {
	run := listen(t, "in_own_group")
	must(t, run.keyboard.Close())
	run.hear(fmt.Sprint(int(syscall.SIGHUP)))
}

func TestDoesNotReturnTheProgramsOwnSignal(t *testing.T) {
	listen(t, "after_signalling_parent").sendAndHear(syscall.SIGTERM)
}

func TestKillingItKillsTheProgram(t *testing.T) {
	run := listen(t, "in_own_group")
	must(t, run.cmd.Process.Kill())
	if line, err := run.output.ReadString('\n'); err != io.EOF {
		t.Errorf("the program lives on: %q, %v", line, err)
	}
}

// A listener is hears_signals.c under an `oclproxy run` that leads a terminal's session.
type listener struct {
	t        *testing.T
	cmd      *exec.Cmd
	output   *bufio.Reader
	keyboard *os.File
}

func listen(t *testing.T, testCase string) listener {
	ctx, kill := context.WithCancel(t.Context())
	cmd := exec.CommandContext(ctx, "env", "--default-signal", "TMPDIR="+t.TempDir(),
		rig.Product(t, "bin/oclproxy"), "run", rig.Program(t, "hears_signals.c"), testCase)
	keyboard, terminal := openTerminal(t)
	output, input, err := os.Pipe()
	must(t, err)
	cmd.Stdin, cmd.Stdout, cmd.SysProcAttr = terminal, input, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, cmd.Start())
	t.Cleanup(func() {
		kill()
		_ = cmd.Wait()
		output.Close()
	})
	must(t, input.Close())
	must(t, output.SetDeadline(time.Now().Add(time.Minute)))

	run := listener{t, cmd, bufio.NewReader(output), keyboard}
	run.hear("ready")
	return run
}

func (l listener) sendAndHear(signal syscall.Signal) {
	l.t.Helper()
	must(l.t, l.cmd.Process.Signal(signal))
	l.hear(fmt.Sprint(int(signal)))
}

func (l listener) hear(want string) {
	l.t.Helper()
	if line, err := l.output.ReadString('\n'); line != want+"\n" {
		l.t.Fatalf("the program printed %q, want %s (%v)", line, want, err)
	}
}

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	descriptor, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	must(t, err)
	keyboard = os.NewFile(uintptr(descriptor), "keyboard")
	t.Cleanup(func() { keyboard.Close() })
	must(t, unix.IoctlSetPointerInt(descriptor, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(descriptor, unix.TIOCGPTN)
	must(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { terminal.Close() })
	return keyboard, terminal
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
