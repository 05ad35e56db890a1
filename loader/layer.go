package loader

import (
	"errors"
	"slices"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
)

// Below gives the platforms under a layer, whose calls all go through the table that the loader gave the layer.
func Below(table []uintptr) (platforms []*Platform) {
	ids, _ := listOf(table[opencl.GetPlatformIDs])
	for _, id := range ids {
		p := &Platform{ID: id}
		p.table[opencl.GetPlatformInfo] = table[opencl.GetPlatformInfo]
		version, _ := p.Text(opencl.GetPlatformInfo, opencl.PlatformVersion, id)
		copy(p.table[:tableLength(version)], table)
		platforms = append(platforms, p)
	}
	return platforms
}

// In gives a platform of Below as its library offers it, and keeps that library loaded.
func (p *Platform) In(path string) (*Platform, error) {
	lib, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	if ids, _ := lib.platformIDs(); !slices.Contains(ids, p.ID) {
		return nil, errors.New("the platform is another library's")
	}
	direct := &Platform{ID: p.ID, Library: path, library: lib}
	return direct, direct.readTable()
}

// Through gives the platform as it is reached through a loader's table.
func (p *Platform) Through(table []uintptr) *Platform {
	hosted := &Platform{ID: p.ID}
	for f, function := range p.table {
		if function != 0 {
			hosted.table[f] = table[f]
		}
	}
	return hosted
}

// Marks gives addresses, one of which lies in the vendor's library.
func (p *Platform) Marks() []uintptr {
	table := *foreign.At[uintptr](p.ID)
	return []uintptr{table, foreign.Slice[uintptr](table, 2)[opencl.GetPlatformInfo]}
}
