package wiring

import (
	"sync"
	"time"

	"oclproxy.example/oclproxy/registry"
)

// drops has the holds that threads have left for another to end.
type drops struct {
	mu      sync.Mutex // guards the rest
	pending []*registry.Object
	busy    bool
}

// Waking a thread for each hold would cost more than the callback that left it.
const dropDelay = 200 * time.Microsecond

// DropFromCallback leaves a last hold to another goroutine: a release from inside an object's own callback has crashed
// PoCL, and a queue cannot be released from its own worker.
func (p *Proxy) DropFromCallback(o *registry.Object) {
	if o.DropUnlessLast() {
		return
	}
	p.drops.mu.Lock()
	defer p.drops.mu.Unlock()
	if p.drops.pending = append(p.drops.pending, o); !p.drops.busy {
		p.drops.busy = true
		p.spawn(p.keepDropping)
	}
}

// keepDropping runs on one goroutine at a time, so that a slow driver does not take a thread for each release.
func (p *Proxy) keepDropping() {
	for busy := true; busy; {
		time.Sleep(dropDelay)
		p.with(p.DropPending)
		p.drops.mu.Lock()
		busy = len(p.drops.pending) > 0
		p.drops.busy = busy
		p.drops.mu.Unlock()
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
