package registry

import (
	"unsafe"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
)

// Remnant is the edge's copy of a live Object, for when Go can no longer run.
type Remnant struct {
	state       uint64          `edge:"state"`
	parentState uint64          `edge:"parent_state"` // zero if it has no parent
	vendor      Vendor          `edge:"vendor"`
	size        uint64          `edge:"size"`
	count       uint32          `edge:"count"`
	made        Stack           `edge:"made"`
	madeBy      opencl.Function `edge:"made_by"`
	kind        Kind            `edge:"kind"`
	traits      Traits          `edge:"traits"`
}

// Sound is false for one that the program has overwritten.
func (m *Remnant) Sound() bool { return int(m.kind) < len(kindNames) && m.madeBy < opencl.Functions }

// Node gives the remnant as a node without its Context, given its registry's first handle.
func (m *Remnant) Node(base Handle) Node {
	handle := func(state uint64) Handle { return base + Handle(serialOf(state)*HandleStride) }
	node := Node{
		Description: Description{Handle: handle(m.state), Serial: uint32(serialOf(m.state)), Made: m.made, MadeBy: m.madeBy, Kind: m.kind},
		Vendor:      m.vendor, Size: m.size, Count: m.count, Traits: m.traits,
	}
	if m.parentState != 0 {
		node.Parent = handle(m.parentState)
	}
	return node
}

// ShapeSize is how many bytes the edge copies for each sort of reclaimed event.
const ShapeSize = unsafe.Sizeof(shape{})

// RecordsByAnchor reads those bytes, and gives how many reclaimed events each node of the kind Records stands for.
func RecordsByAnchor(shapes []byte) map[Handle]int {
	return recordsByAnchor(foreign.Values[shape](shapes))
}

func recordsByAnchor(shapes []shape) map[Handle]int {
	records := map[Handle]int{}
	for _, s := range shapes {
		records[s.anchor] = s.records
	}
	return records
}
