package symbols

import (
	"debug/elf"
	"encoding/hex"
	"path/filepath"
	"slices"
)

func (m *Module) readELF(path string) (debugFiles []string) {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	for _, s := range slices.Concat(static, dynamic) {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 {
			m.functions = append(m.functions, function{s.Name, s.Value, s.Size})
		}
	}
	if file.Section(".debug_info") != nil {
		m.debug, _ = file.DWARF()
	}

	const noteHeader = 16
	if note := sectionData(file, ".note.gnu.build-id"); len(note) > noteHeader+1 {
		id := hex.EncodeToString(note[noteHeader:])
		debugFiles = append(debugFiles, filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug"))
	}
	return append(debugFiles, linkedFiles(path, sectionData(file, ".gnu_debuglink"))...)
}

func sectionData(file *elf.File, name string) []byte {
	if section := file.Section(name); section != nil {
		data, _ := section.Data()
		return data
	}
	return nil
}
