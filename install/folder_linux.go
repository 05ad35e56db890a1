package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"oclproxy.example/oclproxy/loader"
)

// The files that install adds, relative to the vendors folder.
const (
	proxyFile = "oclproxy.icd"
	// librariesFile is a path list, which the edge reads if its core cannot start.
	librariesFile = "oclproxy.libraries"
	// A file that names a library without its folder serves 32-bit programs too, and they cannot load the proxy.
	narrowPrefix = "oclproxy-32-"
	layerFile    = "../layers/oclproxy.lay"
	layerFolder  = "../layers"
)

func (p *Plan) path(name string) string { return filepath.Join(p.Folder, name) }

func (p *Plan) has(name string) bool {
	_, err := os.Lstat(p.path(name))
	return err == nil
}

func (p *Plan) write(name, text string) {
	path := p.path(name)
	if old, err := os.ReadFile(path); err != nil || string(old) != text {
		p.add(func() error {
			return renameio.WriteFile(path, []byte(text), 0o644, renameio.WithTempDir(filepath.Dir(path)))
		}, "write %s", path)
	}
}

func (p *Plan) remove(name string) {
	if path := p.path(name); p.has(name) {
		p.add(func() error { return os.Remove(path) }, "remove %s", path)
	}
}

func (p *Plan) writeRecord(moved, added []string) {
	text, _ := json.MarshalIndent(loader.Record{Format: loader.RecordFormat, Version: loader.RecordVersion, Moved: moved, Added: added}, "", " ")
	p.write(loader.RecordFile, string(text)+"\n")
}

// restore puts a vendor's file back, unless there is a newer one.
func (p *Plan) restore(name string) {
	moved, original := p.path(name+loader.MovedSuffix), p.path(name)
	if !p.has(name + loader.MovedSuffix) {
		return
	}
	if present, err := os.Lstat(original); err != nil {
		// Unlike a rename, a link fails if the name has been taken meanwhile.
		p.add(func() error { return os.Link(moved, original) }, "restore %s", original)
	} else if old, _ := os.Lstat(moved); !os.SameFile(present, old) {
		p.note("%s is newer than the copy that install had moved, and stays", original)
	}
	p.remove(name + loader.MovedSuffix)
}

// begin reads the record, and clears away what a command that was killed left half written.
func begin(folder string) (*Plan, loader.Record, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, loader.Record{}, err
	}
	p := &Plan{Folder: folder}
	for _, in := range []string{".", layerFolder} {
		entries, err := os.ReadDir(p.path(in))
		if err != nil && in == "." {
			return nil, loader.Record{}, fmt.Errorf("%w: name the loader's vendors folder with --vendors-dir", err)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".oclproxy") {
				p.remove(filepath.Join(in, entry.Name()))
			}
		}
	}
	record, err := loader.ReadRecord(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return p, record, nil
	}
	if err == nil && !isSound(record) {
		err = fmt.Errorf("%s names files that install never touches", p.path(loader.RecordFile))
	}
	if err != nil {
		return nil, record, fmt.Errorf("%w: use the oclproxy that wrote it, or remove it and run install to make a new one", err)
	}
	return p, record, nil
}

// isSound keeps a damaged record from having other files removed.
func isSound(record loader.Record) bool {
	elsewhere := func(name string) bool { return filepath.Base(name) != name }
	foreign := func(name string) bool {
		return name != layerFile && name != layerFolder && (elsewhere(name) || !strings.HasPrefix(name, "oclproxy"))
	}
	return !slices.ContainsFunc(record.Moved, elsewhere) && !slices.ContainsFunc(record.Added, foreign)
}

// HasLayer reports whether the proxy was installed as a layer for a vendors folder.
func HasLayer(folder string) bool { return (&Plan{Folder: folder}).has(layerFile) }

// Uninstall plans to restore the folder.
func Uninstall(folder string) (*Plan, error) {
	p, record, err := begin(folder)
	// Removing the package runs this, even where no driver ever made the folder.
	if errors.Is(err, fs.ErrNotExist) {
		return &Plan{Notes: []string{folder + " does not exist"}}, nil
	}
	if err != nil {
		return nil, err
	}
	p.undo(record, nil, nil)
	p.remove(loader.RecordFile)
	return p, nil
}

// undo reverses what a record has, but for some files.
func (p *Plan) undo(record loader.Record, keepMoved, keepAdded []string) {
	for _, name := range record.Moved {
		if !slices.Contains(keepMoved, name) {
			p.restore(name)
		}
	}
	for _, name := range slices.Backward(record.Added) {
		switch {
		case slices.Contains(keepAdded, name):
		case name != layerFolder:
			p.remove(name)
		case p.has(name):
			p.add(func() error { return ignoreIfUsed(os.Remove(p.path(name))) }, "remove %s if it is empty", p.path(name))
		}
	}
}

func ignoreIfUsed(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Install plans to put a proxy in front of the folder's drivers, as an ICD or as a layer.
func Install(folder, proxy string, asLayer bool) (*Plan, error) {
	p, old, err := begin(folder)
	if err != nil {
		return nil, err
	}
	if isPublic(p.Folder) && !isPublic(proxy) {
		return nil, fmt.Errorf("other users cannot read %s, and would lose OpenCL: run `make install` and use that copy", proxy)
	}
	var moved, added []string
	files := map[string]string{}
	put := func(name, text string) { added, files[name] = append(added, name), text+"\n" }
	if asLayer {
		if !p.has(layerFolder) || slices.Contains(old.Added, layerFolder) {
			added = append(added, layerFolder)
		}
		put(layerFile, proxy)
		p.note("ocl-icd reads this file from version 2.3.2 on; with an older one, set OPENCL_LAYERS=%s", proxy)
	} else {
		var libraries []string
		for _, source := range loader.Discover([]string{p.Folder}) {
			name := strings.TrimSuffix(filepath.Base(source.File), loader.MovedSuffix)
			if name == proxyFile || strings.HasPrefix(name, narrowPrefix) {
				continue
			}
			native, narrow := Locate(source.Library)
			if source.Err != nil || native == "" {
				p.note("%s stays as it is: it names no 64-bit library that can be found", p.path(name))
				continue
			}
			if moved, libraries = append(moved, name), append(libraries, source.Library); narrow != "" {
				put(narrowPrefix+name, narrow)
			}
		}
		if len(moved) == 0 {
			p.note("%s has no driver yet; run install again after adding one", p.Folder)
		}
		put(librariesFile, strings.Join(libraries, ":"))
		put(proxyFile, proxy)
	}

	// The record comes first and covers both the old state and the new, so that nothing is ever unrecorded.
	allMoved, allAdded := union(moved, old.Moved), union(added, old.Added)
	p.writeRecord(allMoved, allAdded)
	for _, name := range added {
		if path := p.path(name); name != layerFolder {
			p.write(name, files[name])
		} else if !p.has(name) {
			p.add(func() error { return os.Mkdir(path, 0o755) }, "make %s", path)
		}
	}
	for _, name := range moved {
		if path := p.path(name); p.has(name) {
			p.add(func() error { return moveAside(path) }, "move %s behind the proxy", path)
		}
	}
	if p.undo(old, moved, added); len(allMoved) > len(moved) || len(allAdded) > len(added) {
		p.writeRecord(moved, added)
	}
	return p, nil
}

func moveAside(path string) error {
	if err := os.Rename(path, path+loader.MovedSuffix); err != nil {
		return err
	}
	// Renaming does nothing if both names are one file, as after an uninstall that was cut short.
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func union(first, second []string) []string {
	return append(slices.Clone(first), slices.DeleteFunc(slices.Clone(second), func(name string) bool { return slices.Contains(first, name) })...)
}
