package admin_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"oclproxy.example/oclproxy/inspect"
	"oclproxy.example/oclproxy/tests/internal/rig"
)

// A process answers each line of input with one of output, and ends with its input.
type process struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Scanner
	pid string
}

func launch(t *testing.T, setup rig.Setup, program string, args ...string) *process {
	cmd, _ := setup.Command(t, program, args...)
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it has been killed by then
	return &process{Cmd: cmd, in: in, out: bufio.NewScanner(out)}
}

// start launches a program whose first line is its process id.
func start(t *testing.T, setup rig.Setup, program string, args ...string) *process {
	p := launch(t, setup, program, args...)
	p.pid = p.line(t)
	return p
}

func startHolder(t *testing.T, setup rig.Setup) *process {
	return start(t, setup, rig.Program(t, "admin_holds.c"), "10")
}

func startLeaker(t *testing.T, sites string, env ...string) *process {
	return start(t, rig.On(rig.PoCL).Proxied().With(env...), "/usr/bin/python3", rig.Path("tests/programs/admin_leaks.py"), sites)
}

func (p *process) line(t *testing.T) string {
	t.Helper()
	if !p.out.Scan() {
		t.Fatalf("%s ended early", p.Cmd)
	}
	return p.out.Text()
}

func (p *process) step(t *testing.T) string {
	_, err := fmt.Fprintln(p.in)
	check(t, err)
	return p.line(t)
}

// table reads one look of inspect --watch.
func (p *process) table(t *testing.T) (table string) {
	for line := p.line(t); line != ""; line = p.line(t) {
		table += line + "\n"
	}
	return table
}

func (p *process) number(t *testing.T) int {
	pid, err := strconv.Atoi(p.pid)
	check(t, err)
	return pid
}

func (p *process) listens(t *testing.T) bool {
	pids, err := inspect.Listening()
	check(t, err)
	return slices.Contains(pids, p.number(t))
}

func TestInspectNamesTheGrowingSite(t *testing.T) {
	t.Parallel()
	p := startLeaker(t, "1")
	watcher := launch(t, rig.Setup{}, command(t), "inspect", "--watch", p.pid)
	expectMatch(t, watcher.table(t), `buffer +1 +16 .*steady-0.py:1`)
	// The watcher is held, so that its next look finds all of the growth.
	check(t, watcher.Process.Signal(syscall.SIGSTOP))
	p.step(t)
	check(t, watcher.Process.Signal(syscall.SIGCONT))
	table := watcher.table(t)
	for !strings.Contains(table, "admin_leaks.py:13") {
		table = watcher.table(t)
	}
	expectMatch(t, table, `SITE\nbuffer +~?50 +51200 +\S+ +\+25\.0 +clCreateBuffer .*admin_leaks.py:13`, `buffer +1 +16 +\S+ +\+0\.0 .*steady-0.py`)
	check(t, p.in.Close())
	check(t, p.Wait())
	check(t, watcher.Wait())
}

func TestSampledLeakIsNotBlamedOnAnEarlierSite(t *testing.T) {
	t.Parallel()
	p := startLeaker(t, "3")
	for range 200 {
		p.step(t)
	}
	table := rig.Setup{}.Succeed(t, command(t), "inspect", p.pid).Stdout
	expectMatch(t, table, `buffer +~?10000 +10240000 .*admin_leaks.py:13`, `(buffer +1 +16 .*steady-\d.py:1\n){3}`)
}

func TestInspectionFeedsReport(t *testing.T) {
	p := startHolder(t, rig.PatientOnDriver(t))
	expectMatch(t, rig.Setup{}.Succeed(t, command(t), "inspect", p.pid).Stdout, `buffer +10 +40 `, `0 events reclaimed; 1 calls? refused`)
	drawn := rig.Setup{}.Succeed(t, "sh", "-c", `"$0" inspect --json $1 >r.json && "$0" report r.json && "$0" report --format html r.json`,
		command(t), p.pid)
	expectMatch(t, drawn.Stdout, `still running`, `alive: 10 buffers`, `already released`, `<svg`)
}

func TestPsListsTheProcessesThatListen(t *testing.T) {
	bare := rig.OnDriver(t)
	plain := bare.With("OPENCL_LAYERS=" + edge(t))
	on, asked := startHolder(t, bare.Proxied()), startHolder(t, plain.With("OCL_PROXY_INSPECT=1"))
	expectMatch(t, rig.Setup{}.Succeed(t, command(t), "ps", on.pid, asked.pid).Stdout,
		`(?m)^`+on.pid+` +\S+ +\d{2,} +\d{2,} +0 +1 .*admin_holds$`, `(?m)^`+asked.pid+` `)
	drawn := rig.Setup{}.Succeed(t, "sh", "-c", `"$0" ps --json $1 $2 >r.json && "$0" report r.json`, command(t), on.pid, asked.pid)
	expectMatch(t, drawn.Stdout, `alive: 20 buffers`)

	for _, off := range []*process{startHolder(t, plain), start(t, bare, command(t), "run", "--inspect=0", rig.Program(t, "admin_holds.c"), "1")} {
		rig.ExpectEqual(t, "listening", off.listens(t), false)
		rig.ExpectOneLine(t, rig.Setup{}.Run(t, command(t), "inspect", off.pid), "OCL_PROXY_INSPECT=1")
	}
}

func TestOnlyTheOwnerIsAnswered(t *testing.T) {
	p := startHolder(t, rig.PatientOnDriver(t))
	// Unlike the command, this client does not look at whose the socket is.
	client := []string{"/usr/bin/python3", "-c",
		`import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect("\0oclproxy." + sys.argv[1]); print(s.recv(1))`, p.pid}
	rig.ExpectEqual(t, "the owner's answer", run(t, rig.Setup{}, nil, client...).Stdout, "b'{'\n")
	if os.Geteuid() == 0 {
		rig.ExpectEqual(t, "another user's answer", run(t, rig.Setup{}, asNobody, client...).Stdout, "b''\n")
		rig.ExpectOneLine(t, run(t, rig.Setup{}, asNobody, filepath.Join(publicCopy(t), "bin/oclproxy"), "inspect", p.pid), "another user")
	}
}

func TestClientThatNeverReadsStallsNothing(t *testing.T) {
	t.Parallel()
	p := startLeaker(t, "2000", "OCL_PROXY_STRICT=1") // the answer is more than a socket holds
	connect := func() net.Conn {
		client, err := net.Dial("unix", "@oclproxy."+p.pid)
		check(t, err)
		t.Cleanup(func() { _ = client.Close() })
		return client
	}
	check(t, connect().Close())
	_, err := connect().Read(make([]byte, 1))
	check(t, err)
	rig.ExpectEqual(t, "the program's progress", p.step(t), "2050")
	expectMatch(t, rig.Setup{}.Succeed(t, command(t), "inspect", p.pid).Stdout, `buffer +50 +51200 `)
	connect()
	check(t, p.in.Close())
	check(t, p.Wait())
}

func TestKilledProcessLeavesNoSocket(t *testing.T) {
	p := startHolder(t, rig.PatientOnDriver(t))
	rig.ExpectEqual(t, "listening", p.listens(t), true)
	check(t, syscall.Kill(p.number(t), syscall.SIGKILL))
	expectMatch(t, fmt.Sprint(p.Wait()), "killed")
	rig.ExpectEqual(t, "listening", p.listens(t), false)
}
