package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/report"
)

// Errors of Ask.
var (
	ErrNotListening = errors.New("it is not running, has not used OpenCL yet, or was started without `oclproxy run` or OCL_PROXY_INSPECT=1")
	ErrRefused      = errors.New("it belongs to another user")
)

// Listening lists the processes that can be inspected by their owners.
func Listening() (pids []int, _ error) {
	sockets, err := os.ReadFile("/proc/net/unix")
	for word := range strings.FieldsSeq(string(sockets)) {
		if number, found := strings.CutPrefix(word, namePrefix); found {
			if pid, err := strconv.Atoi(number); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	slices.Sort(pids)
	return slices.Compact(pids), err
}

// Ask gives a process's report as it stands.
func Ask(pid int) (*report.Report, error) {
	r, err := ask(pid)
	if errors.Is(err, unix.EAGAIN) {
		err = fmt.Errorf("it gave no answer in %v, and may be stopped", patience)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, unix.ECONNRESET) { // it ended before it could answer
		err = ErrNotListening
	}
	if err != nil {
		return nil, fmt.Errorf("cannot inspect process %d: %w", pid, err)
	}
	return r, nil
}

func ask(pid int) (*report.Report, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	connection := os.NewFile(uintptr(socket), "socket")
	defer connection.Close()
	limit := unix.NsecToTimeval(int64(patience))
	for _, option := range []int{unix.SO_SNDTIMEO, unix.SO_RCVTIMEO} {
		if err := unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, option, &limit); err != nil {
			return nil, err
		}
	}
	if err := unix.Connect(socket, address(pid)); errors.Is(err, unix.ECONNREFUSED) {
		return nil, ErrNotListening
	} else if err != nil {
		return nil, err
	}
	// Anyone can take a name in the abstract namespace.
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	switch {
	case err != nil:
		return nil, err
	case int(peer.Pid) != pid:
		return nil, ErrNotListening
	case os.Geteuid() != 0 && int(peer.Uid) != os.Geteuid():
		return nil, ErrRefused
	}
	const largest = 1 << 28
	r := new(report.Report)
	return r, json.NewDecoder(io.LimitReader(connection, largest)).Decode(r)
}
