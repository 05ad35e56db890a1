// Package symbols turns offsets in ELF files into functions, files and lines.
package symbols

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/hex"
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
	functions []elf.Symbol // by address
	debug     *dwarf.Data
	units     map[dwarf.Offset]*unit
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
	slices.SortStableFunc(m.functions, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	return m
}

// read takes in one file, and gives the places where its debug file may be.
func (m *Module) read(path string) (debugFiles []string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	m.functions = slices.AppendSeq(m.functions, func(yield func(elf.Symbol) bool) {
		for _, s := range slices.Concat(static, dynamic) {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && !yield(s) {
				return
			}
		}
	})
	if file.Section(".debug_info") != nil {
		m.debug, _ = file.DWARF()
	}

	const noteHeader = 16
	if note := sectionData(file, ".note.gnu.build-id"); len(note) > noteHeader+1 {
		id := hex.EncodeToString(note[noteHeader:])
		debugFiles = append(debugFiles, filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug"))
	}
	if name, _, _ := bytes.Cut(sectionData(file, ".gnu_debuglink"), []byte{0}); len(name) > 0 {
		folder := filepath.Dir(path)
		for _, in := range []string{folder, filepath.Join(folder, ".debug"), filepath.Join(debugRoot, folder)} {
			debugFiles = append(debugFiles, filepath.Join(in, string(name)))
		}
	}
	return debugFiles
}

func sectionData(file *elf.File, name string) []byte {
	if section := file.Section(name); section != nil {
		data, _ := section.Data()
		return data
	}
	return nil
}

// Places gives the place of an address, and then the places into which it was inlined. There is always one.
func (m *Module) Places(address uint64) []Place {
	places := []Place{{}}
	if m.debug != nil {
		if u := m.unitAt(address); u != nil {
			places = u.places(m.debug, address)
		}
	}
	// A symbol has the scope and the parameters, which DWARF leaves out of a local function's name.
	i := sort.Search(len(m.functions), func(i int) bool { return m.functions[i].Value > address }) - 1
	outermost := &places[len(places)-1]
	if i >= 0 && address-m.functions[i].Value < m.functions[i].Size {
		if name := m.functions[i].Name; outermost.Function == "" || strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R") {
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
