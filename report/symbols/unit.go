package symbols

import (
	"debug/dwarf"
	"path"
	"regexp"
	"slices"
	"strings"
)

// unit is one compilation unit's lines and functions.
type unit struct {
	lines []line
	// scopes has each function before those that were inlined into it.
	scopes []scope
}

type line struct {
	from, to uint64
	file     string
	number   int
}

type scope struct {
	ranges [][2]uint64
	entry  dwarf.Offset
	// caller is where it was inlined, if it was.
	caller  Place
	inlined bool
}

func readUnit(data *dwarf.Data, root *dwarf.Entry) *unit {
	u := &unit{}
	folder, _ := root.Val(dwarf.AttrCompDir).(string)
	name := func(file *dwarf.LineFile) string {
		if file == nil {
			return ""
		}
		return sourcePath(folder, file.Name)
	}

	var files []*dwarf.LineFile
	if rows, err := data.LineReader(root); err == nil && rows != nil {
		names := map[*dwarf.LineFile]string{}
		row, previous := dwarf.LineEntry{}, dwarf.LineEntry{EndSequence: true}
		for ; rows.Next(&row) == nil; previous = row {
			if !previous.EndSequence && row.Address > previous.Address {
				if _, known := names[previous.File]; !known {
					names[previous.File] = name(previous.File)
				}
				u.lines = append(u.lines, line{previous.Address, row.Address, names[previous.File], previous.Line})
			}
		}
		files = rows.Files()
	}

	entries := data.Reader()
	entries.Seek(root.Offset)
	for first := true; ; first = false {
		entry, err := entries.Next()
		if err != nil || entry == nil || entry.Tag == dwarf.TagCompileUnit && !first {
			return u
		}
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		s := scope{entry: entry.Offset, inlined: entry.Tag == dwarf.TagInlinedSubroutine}
		if index, ok := entry.Val(dwarf.AttrCallFile).(int64); ok && uint64(index) < uint64(len(files)) {
			number, _ := entry.Val(dwarf.AttrCallLine).(int64)
			s.caller = Place{File: name(files[index]), Line: int(number)}
		}
		if s.ranges, _ = data.Ranges(entry); len(s.ranges) > 0 {
			u.scopes = append(u.scopes, s)
		}
	}
}

// windowsRoot matches a drive or a share. A file may have been compiled on another system than this one.
var windowsRoot = regexp.MustCompile(`^([A-Za-z]:[/\\]|\\\\)`)

// sourcePath gives a source file's whole path, with forward slashes.
func sourcePath(folder, name string) string {
	if !path.IsAbs(name) && !windowsRoot.MatchString(name) && folder != "" {
		name = folder + "/" + name
	}
	if root := windowsRoot.FindString(name); root != "" {
		return strings.ReplaceAll(root, `\`, "/") + path.Clean(strings.ReplaceAll(name[len(root):], `\`, "/"))
	}
	return path.Clean(name)
}

func (u *unit) places(data *dwarf.Data, address uint64) []Place {
	places := []Place{{}}
	// The linker leaves the code that it discarded at address zero.
	within := func(r [2]uint64) bool { return r[0] != 0 && r[0] <= address && address < r[1] }
	if i := slices.IndexFunc(u.lines, func(l line) bool { return within([2]uint64{l.from, l.to}) }); i >= 0 {
		places[0] = Place{File: u.lines[i].file, Line: u.lines[i].number}
	}
	for _, s := range slices.Backward(u.scopes) {
		if !slices.ContainsFunc(s.ranges, within) {
			continue
		}
		if places[len(places)-1].Function = functionName(data, s.entry); !s.inlined {
			break
		}
		places = append(places, s.caller)
	}
	return places
}

// functionName follows a function's entry to its declaration, and prefers the mangled name, which has the scope.
func functionName(data *dwarf.Data, offset dwarf.Offset) (name string) {
	const mostLinks = 8
	entries := data.Reader()
	for range mostLinks {
		entries.Seek(offset)
		entry, err := entries.Next()
		if err != nil || entry == nil {
			break
		}
		if mangled, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return mangled
		}
		if plain, ok := entry.Val(dwarf.AttrName).(string); ok {
			name = plain
		}
		var linked bool
		if offset, linked = entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset); !linked {
			if offset, linked = entry.Val(dwarf.AttrSpecification).(dwarf.Offset); !linked {
				break
			}
		}
	}
	return name
}
