package install

import (
	"cmp"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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

// Locate gives the 64-bit and the 32-bit library that the dynamic linker would find for a name. Either may be empty.
func Locate(library string) (native, narrow string) {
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
		if file.Class == elf.ELFCLASS64 {
			native = cmp.Or(native, path)
		} else {
			narrow = cmp.Or(narrow, path)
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
