// Package loader finds and opens vendor runtimes, and calls into them.
package loader

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/internal/files"
	"oclproxy.example/oclproxy/internal/settings"
)

const (
	// SystemVendors is where loaders look by default.
	SystemVendors = "/etc/OpenCL/vendors"
	largestICD    = 64 << 10
)

// Source is a vendor's library, or the reason why a file names none.
type Source struct {
	// File is the .icd file, or the library if it was named directly.
	File    string
	Library string
	Err     error
	// Beside is set for a file that the loader reads next to an installed proxy.
	Beside bool
}

// Host is the OpenCL loader that the program uses, by the path of its library. Its zero value is a typical one.
type Host string

// Reads reports whether the loader knows a variable. ocl-icd and Khronos's loader each ignore some of the other's.
func (h Host) Reads(variable string) bool {
	library, err := os.ReadFile(string(h))
	return err != nil || bytes.Contains(library, []byte(variable))
}

// Getenv gives a variable as the loader sees it.
func (h Host) Getenv(variable string) string { return h.ifRead(variable, settings.Getenv(variable)) }

func (h Host) ifRead(variable, value string) string {
	if value == "" || !h.Reads(variable) {
		return ""
	}
	return value
}

// folder gives the loader's vendors folder. A loader in a conda environment has its own.
func (h Host) folder() string {
	if folder := h.Getenv("OPENCL_VENDOR_PATH"); folder != "" {
		return folder
	}
	own := filepath.Join(filepath.Dir(string(h)), "..", SystemVendors)
	if _, err := os.Stat(own); h != "" && err == nil && h.Reads(own) {
		return own
	}
	return SystemVendors
}

// Vendors lists the runtimes to load.
func (h Host) Vendors(chosen settings.Settings) []Source {
	if len(chosen.Vendors) > 0 {
		return Discover(chosen.Vendors)
	}
	return Discover(h.Paths())
}

// Hidden is Vendors without those that the loader has opened itself, which the program would otherwise see twice.
func (h Host) Hidden(chosen settings.Settings) []Source {
	vendors := settings.Getenv("OCL_ICD_VENDORS")
	readsFolder := vendors == "" || !namesOnlyProxy(vendors)
	return slices.DeleteFunc(h.Vendors(chosen), func(s Source) bool { return s.Beside && readsFolder })
}

// Paths lists where the loader would have looked for vendors without the proxy, in its order.
func (h Host) Paths() []string {
	if runtime.GOOS == "windows" {
		return registeredVendors()
	}
	paths := settings.PathList(h.ifRead("OCL_ICD_FILENAMES", settings.Getenv(settings.RunFilenames)))
	vendors := cmp.Or(settings.Getenv(settings.RunVendors), settings.Getenv("OCL_ICD_VENDORS"))
	if isICD(vendors) && filepath.Base(vendors) == vendors {
		if inFolder := filepath.Join(h.folder(), vendors); exists(inFolder) {
			vendors = inFolder
		}
	}
	if vendors == "" || namesOnlyProxy(vendors) {
		vendors = h.folder()
		if !exists(vendors) {
			return paths
		}
	}
	return append(paths, vendors)
}

// IsProxy goes by the library's name.
func IsProxy(library string) bool {
	name := filepath.Base(library)
	return strings.HasPrefix(name, "liboclproxy.so") || strings.EqualFold(name, "oclproxy.dll")
}

func namesOnlyProxy(path string) bool {
	sources := Discover([]string{path})
	for _, source := range sources {
		if !IsProxy(source.Library) {
			return false
		}
	}
	// A folder that install has been in stands for its own drivers, even if it has none.
	return len(sources) > 0 && !exists(filepath.Join(path, RecordFile))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isICD(path string) bool { return strings.HasSuffix(path, ".icd") }

// Discover turns folders, .icd files and libraries into libraries.
func Discover(paths []string) (sources []Source) {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err == nil && info.IsDir():
			sources = append(sources, readFolder(path)...)
		case strings.EqualFold(filepath.Ext(path), ".icd"):
			sources = append(sources, readICD(path))
		default:
			sources = append(sources, Source{File: path, Library: path})
		}
	}
	return sources
}

// Libraries lists the libraries that sources name.
func Libraries(sources []Source) (libraries []string) {
	for _, source := range sources {
		if source.Err == nil {
			libraries = append(libraries, source.Library)
		}
	}
	return libraries
}

// readFolder keeps the folder's own order, as both loaders do.
func readFolder(path string) (sources []Source) {
	folder, err := os.Open(path)
	if err != nil {
		return []Source{{File: path, Err: cause(err)}}
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		return []Source{{File: path, Err: cause(err)}}
	}
	// What install has moved comes first, in its old order, unless the driver has brought a newer file.
	record, err := ReadRecord(path)
	installed := !errors.Is(err, fs.ErrNotExist)
	var found []string
	for _, name := range slices.Concat(record.Moved, names) {
		name = strings.TrimSuffix(name, MovedSuffix)
		if !isICD(name) || slices.Contains(found, name) {
			continue
		}
		if found = append(found, name); slices.Contains(names, name) {
			source := readICD(filepath.Join(path, name))
			source.Beside = installed
			sources = append(sources, source)
		} else if slices.Contains(names, name+MovedSuffix) {
			sources = append(sources, readICD(filepath.Join(path, name+MovedSuffix)))
		}
	}
	return sources
}

func readICD(path string) Source {
	file, err := os.Open(path)
	if err != nil {
		return Source{File: path, Err: cause(err)}
	}
	defer file.Close()
	library, err := parseICD(file)
	return Source{File: path, Library: library, Err: cause(err)}
}

func parseICD(file io.Reader) (string, error) {
	text, err := files.ReadText(file, largestICD)
	// ocl-icd reads only the first line, as a C string.
	library := strings.TrimSpace(string(text))
	if end := strings.IndexAny(library, "\r\n"); end >= 0 {
		library = library[:end]
	}
	library = strings.TrimSpace(strings.TrimRight(library, "\x00"))
	switch {
	case errors.Is(err, files.ErrTooLarge):
		return "", fmt.Errorf("it is larger than %d KiB", largestICD>>10)
	case err != nil:
		return "", err
	case library == "":
		return "", errors.New("it names no library")
	case strings.ContainsRune(library, 0):
		return "", errors.New("it is not text")
	}
	return library, nil
}

// cause drops the path from an error, since a Source has it already.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
