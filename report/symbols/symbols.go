// Package symbols turns offsets in ELF and PE files into functions, files and lines.
package symbols

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Place is a line of source, or as much of it as is known.
type Place struct {
	Function string
	File     string
	Line     int
}

// Module has the names in one file. It keeps no file open.
type Module struct {
	functions []function // by address
	// base is what the file adds to an offset to make an address.
	base  uint64
	debug *dwarf.Data
	units map[dwarf.Offset]*unit
}

type function struct {
	name          string
	address, size uint64
}

const debugRoot = "/usr/lib/debug"

// Open reads what a file, or the separate debug file that it names, has. One that cannot be read has no names.
func Open(path string) *Module {
	m := &Module{units: map[dwarf.Offset]*unit{}}
	for _, candidate := range m.read(path) {
		if m.debug == nil {
			m.read(candidate)
		}
	}
	slices.SortStableFunc(m.functions, func(a, b function) int { return cmp.Compare(a.address, b.address) })
	return m
}

// read takes in one file, and gives the places where its debug file may be.
func (m *Module) read(path string) (debugFiles []string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return append(m.readELF(path), m.readPE(path)...)
}

// linkedFiles gives the places of the debug file that a .gnu_debuglink section names.
func linkedFiles(path string, link []byte) (debugFiles []string) {
	if name, _, _ := bytes.Cut(link, []byte{0}); len(name) > 0 {
		folder := filepath.Dir(path)
		for _, in := range []string{folder, filepath.Join(folder, ".debug"), filepath.Join(debugRoot, folder)} {
			debugFiles = append(debugFiles, filepath.Join(in, string(name)))
		}
	}
	return debugFiles
}

// Places gives the place of an offset, and then the places into which it was inlined. There is always one.
func (m *Module) Places(offset uint64) []Place {
	address := m.base + offset
	places := []Place{{}}
	if m.debug != nil {
		if u := m.unitAt(address); u != nil {
			places = u.places(m.debug, address)
		}
	}
	// A symbol has the scope and the parameters, which DWARF leaves out of a local function's name.
	i := sort.Search(len(m.functions), func(i int) bool { return m.functions[i].address > address }) - 1
	outermost := &places[len(places)-1]
	if i >= 0 && address-m.functions[i].address < m.functions[i].size {
		if name := m.functions[i].name; outermost.Function == "" || strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R") {
			outermost.Function = name
		}
	}
	for i := range places {
		places[i].Function = demangle.Filter(places[i].Function, demangle.NoClones)
	}
	return places
}

func (m *Module) unitAt(address uint64) *unit {
	entry, err := m.debug.Reader().SeekPC(address)
	if err != nil {
		return nil
	}
	if m.units[entry.Offset] == nil {
		m.units[entry.Offset] = readUnit(m.debug, entry)
	}
	return m.units[entry.Offset]
}
