package install

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Lock keeps another command from planning for a folder until unlock, since two plans that interleave could leave the
// drivers moved with no proxy. Where there are no locks it does nothing.
func Lock(folder string) (unlock func(), _ error) {
	file, err := os.Open(folder)
	if err != nil {
		return func() {}, nil // planning says what is wrong
	}
	unlock = func() { _ = file.Close() }
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		unlock()
		return nil, fmt.Errorf("another command is changing %s; run this again when it has ended", folder)
	}
	return unlock, nil
}

// prepare checks that the steps are permitted, and sets the process up for them until done.
func (p *Plan) prepare() (done func(), _ error) {
	for _, folder := range p.foldersToChange() {
		if err := unix.Access(folder, unix.W_OK); err != nil {
			return nil, fmt.Errorf("cannot change %s: %w; run this with sudo, or protect one program with `oclproxy run`", folder, err)
		}
	}
	mask := unix.Umask(0o022) // every user's programs must read what is written
	return func() { unix.Umask(mask) }, nil
}

func (p *Plan) foldersToChange() []string {
	switch layers := p.path(layerFolder); {
	case !slices.ContainsFunc(p.Steps, func(s Step) bool { return strings.Contains(s.Text, layers) }):
		return []string{p.Folder}
	case p.has(layerFolder):
		return []string{p.Folder, layers}
	}
	return []string{p.Folder, p.path("..")}
}
