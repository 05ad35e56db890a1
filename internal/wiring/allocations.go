package wiring

import (
	"cmp"

	"github.com/tidwall/btree"

	"oclproxy.example/oclproxy/registry"
)

// Allocation is a stretch of SVM or USM, which the program knows by its address.
type Allocation struct {
	Handle  registry.Handle
	runtime registry.Runtime
	start   registry.Vendor
	size    uint64
}

type allocations = *btree.BTreeG[Allocation]

func newAllocations() allocations {
	return btree.NewBTreeG(func(a, b Allocation) bool {
		return cmp.Or(cmp.Compare(a.runtime, b.runtime), cmp.Compare(a.start, b.start)) < 0
	})
}

// TakeAllocation finds the allocation that starts at an address, so that nobody else can free it. It may be nil.
func (p *Proxy) TakeAllocation(runtime registry.Runtime, start registry.Vendor) *Allocation {
	if taken, found := p.allocations.Delete(Allocation{runtime: runtime, start: start}); found {
		return &taken
	}
	return nil
}

// ReturnAllocation undoes TakeAllocation.
func (p *Proxy) ReturnAllocation(a *Allocation) { p.allocations.Set(*a) }

// AllocationAround gives the allocation that an address lies in, or zero.
func (p *Proxy) AllocationAround(runtime registry.Runtime, address registry.Vendor) (h registry.Handle) {
	p.allocations.Descend(Allocation{runtime: runtime, start: address}, func(a Allocation) bool {
		if a.runtime == runtime && uint64(address-a.start) < a.size {
			h = a.Handle
		}
		return false
	})
	return h
}

// FreeWhenUnused gives up an allocation that the Caller holds. It is freed when it dies.
func (p *Proxy) FreeWhenUnused(c *registry.Caller, o *registry.Object) {
	if p.TakeAllocation(o.Runtime(), o.Vendor()) != nil {
		c.FreeAtDeath(o)
	}
}
