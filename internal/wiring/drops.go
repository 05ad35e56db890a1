package wiring

import (
	"sync"
	"time"

	"oclproxy.example/oclproxy/registry"
)

// drops has the holds that threads have left for another to end.
type drops struct {
	mu      sync.Mutex // guards pending
	pending []*registry.Object
}

// Waking a thread for each hold would cost more than the callback that left it.
const dropDelay = 200 * time.Microsecond

// DropElsewhere ends a hold soon, on another goroutine.
func (p *Proxy) DropElsewhere(o *registry.Object) {
	p.drops.mu.Lock()
	defer p.drops.mu.Unlock()
	if p.drops.pending = append(p.drops.pending, o); len(p.drops.pending) == 1 {
		p.spawn(func() {
			time.Sleep(dropDelay)
			p.with(p.DropPending)
		})
	}
}

// DropPending ends those holds now.
func (p *Proxy) DropPending(c *registry.Caller) {
	p.drops.mu.Lock()
	taken := p.drops.pending
	p.drops.pending = nil
	p.drops.mu.Unlock()
	for _, o := range taken {
		c.Drop(o)
	}
}
