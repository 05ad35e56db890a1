package loader

import (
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

// Marks gives addresses, one of which lies in the vendor's library.
func (p *Platform) Marks() []uintptr {
	table := *foreign.At[uintptr](p.ID)
	return []uintptr{table, foreign.Slice[uintptr](table, 2)[opencl.GetPlatformInfo]}
}
