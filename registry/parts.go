package registry

import (
	"maps"
	"slices"
)

func (o *Object) addPart(vendor Vendor, part Handle) {
	d := o.ensureDetails()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.parts == nil {
		d.parts = map[Vendor][]Handle{}
	}
	d.parts[vendor] = append(d.parts[vendor], part)
}

// TakePart finds the mapping of a memory object at an address, so that no other call finds it again. It gives zero if
// there is none.
func (o *Object) TakePart(vendor Vendor) Handle {
	d := o.details.Load()
	if d == nil {
		return 0
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	same := d.parts[vendor]
	if len(same) == 0 {
		return 0
	}
	if len(same) == 1 {
		delete(d.parts, vendor)
	} else {
		d.parts[vendor] = same[1:]
	}
	return same[0]
}

// Parts lists a memory object's mappings, or a command buffer's commands, oldest first.
func (o *Object) Parts() []Handle {
	d := o.details.Load()
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.partsLocked()
}

func (d *details) partsLocked() []Handle {
	if len(d.parts) == 0 {
		return nil
	}
	all := slices.Concat(slices.Collect(maps.Values(d.parts))...)
	slices.Sort(all)
	return all
}

func (d *details) takeParts() []Handle {
	d.mu.Lock()
	defer d.mu.Unlock()
	all := d.partsLocked()
	d.parts = nil
	return all
}
