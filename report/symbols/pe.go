package symbols

import (
	"cmp"
	"debug/pe"
	"slices"
)

// readPE takes in the DWARF and the COFF symbols that MinGW writes. Microsoft's compiler writes neither.
func (m *Module) readPE(path string) (debugFiles []string) {
	file, err := pe.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	header, is64 := file.OptionalHeader.(*pe.OptionalHeader64)
	if !is64 {
		return nil
	}
	m.base = header.ImageBase
	for i, section := range file.Sections {
		if section.Characteristics&pe.IMAGE_SCN_CNT_CODE != 0 {
			m.functions = append(m.functions, functionsIn(file, i, m.base)...)
		}
	}
	if file.Section(".debug_info") != nil || file.Section(".zdebug_info") != nil {
		m.debug, _ = file.DWARF()
	}
	if section := file.Section(".gnu_debuglink"); section != nil {
		link, _ := section.Data()
		return linkedFiles(path, link)
	}
	return nil
}

// functionsIn lets each function reach to the next, since a COFF symbol has no size.
func functionsIn(file *pe.File, sectionIndex int, base uint64) (functions []function) {
	const functionType = 0x20
	section := file.Sections[sectionIndex]
	start := base + uint64(section.VirtualAddress)
	for _, s := range file.Symbols {
		if int(s.SectionNumber) == sectionIndex+1 && s.Type == functionType && s.Value < section.VirtualSize {
			functions = append(functions, function{name: s.Name, address: start + uint64(s.Value)})
		}
	}
	slices.SortStableFunc(functions, func(a, b function) int { return cmp.Compare(a.address, b.address) })
	end := start + uint64(section.VirtualSize)
	for i, f := range slices.Backward(functions) {
		functions[i].size, end = end-f.address, f.address
	}
	return functions
}
