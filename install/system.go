package install

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// systemFolders has the folders of the libraries that `ldconfig -p` lists, in lines such as
// "libc.so.6 (libc6,x86-64) => /lib/libc.so.6". It lists only sonames, and a driver's file may have a longer name.
var systemFolders = sync.OnceValue(func() (folders []string) {
	text, _ := exec.Command("/sbin/ldconfig", "-p").Output()
	for line := range strings.Lines(string(text)) {
		if _, path, found := strings.Cut(strings.TrimSpace(line), " => "); found && !slices.Contains(folders, filepath.Dir(path)) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	return folders
})

// locate gives the 64-bit and the 32-bit library that the dynamic linker would find for a name. Either may be empty.
func locate(library string) (native, narrow string) {
	candidates := []string{library}
	if !strings.Contains(library, "/") {
		candidates = nil
		for _, folder := range append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), systemFolders()...) {
			candidates = append(candidates, filepath.Join(folder, library))
		}
	}
	for _, path := range candidates {
		file, err := elf.Open(path)
		if err != nil {
			continue
		}
		if place := map[elf.Class]*string{elf.ELFCLASS64: &native, elf.ELFCLASS32: &narrow}[file.Class]; *place == "" {
			*place = path
		}
		_ = file.Close() // it was only read
	}
	return native, narrow
}

// isPublic reports whether every user can reach and read a path.
func isPublic(path string) bool {
	for needed := os.FileMode(0o004); ; path, needed = filepath.Dir(path), 0o001 {
		if info, err := os.Stat(path); err != nil || info.Mode()&needed == 0 {
			return false
		}
		if path == filepath.Dir(path) {
			return true
		}
	}
}

// Run takes the steps, and tells of each before it does. It changes nothing without permission for all of them.
func (p *Plan) Run(tell func(Step)) error {
	folders := []string{p.Folder}
	if slices.ContainsFunc(p.Steps, func(s Step) bool { return strings.Contains(s.Text, p.path(layerFolder)) }) {
		folders = append(folders, map[bool]string{true: p.path(layerFolder), false: p.path("..")}[p.has(layerFolder)])
	}
	for _, folder := range folders {
		if err := unix.Access(folder, unix.W_OK); err != nil && len(p.Steps) > 0 {
			return fmt.Errorf("cannot change %s: %w; run this with sudo, or protect one program with `oclproxy run`", folder, err)
		}
	}
	for _, step := range p.Steps {
		tell(step)
		if err := step.Do(); err != nil {
			return fmt.Errorf("%w; OpenCL still works, and the command can be run again", err)
		}
	}
	return nil
}
