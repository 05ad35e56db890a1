package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/report"
)

// patience is how long either side waits for the other.
const patience = 10 * time.Second

const namePrefix = "@oclproxy."

func address(pid int) *unix.SockaddrUnix {
	return &unix.SockaddrUnix{Name: fmt.Sprint(namePrefix, pid)}
}

// Serve answers one client at a time, on a thread of its own. It uses no library that would poll the descriptor,
// because the host may close it and give its number to something else.
func Serve(log *report.Log, current func() *report.Report) (socket int, _ error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	const backlog = 16
	own := address(os.Getpid())
	if err := errors.Join(unix.Bind(socket, own), unix.Listen(socket, backlog)); err != nil {
		return -1, errors.Join(err, unix.Close(socket))
	}
	isOurs := func() bool {
		name, _ := unix.Getsockname(socket)
		bound, ok := name.(*unix.SockaddrUnix)
		return ok && bound.Name == own.Name
	}
	go func() {
		defer log.Recover(nil)
		for isOurs() {
			if client, _, err := unix.Accept4(socket, unix.SOCK_CLOEXEC); err == nil {
				answer(client, current)
			} else {
				time.Sleep(patience / 10) // out of descriptors, say
			}
		}
	}()
	return socket, nil
}

func answer(client int, current func() *report.Report) {
	defer unix.Close(client)
	peer, err := unix.GetsockoptUcred(client, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || peer.Uid != 0 && int(peer.Uid) != os.Geteuid() {
		return
	}
	text, err := json.Marshal(current())
	limit := unix.NsecToTimeval(int64(patience / 10))
	err = errors.Join(err, unix.SetsockoptTimeval(client, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &limit))
	for sent, end := 0, time.Now().Add(patience/2); err == nil && len(text) > 0 && time.Now().Before(end); {
		if sent, err = unix.SendmsgN(client, text, nil, nil, unix.MSG_NOSIGNAL); err == nil {
			text = text[sent:]
		}
	}
}
