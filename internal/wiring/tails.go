package wiring

import (
	"context"
	"slices"
	"sync"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// tail is a marker at the end of a queue that was released before its commands ended. The queue has left the graph,
// and this is how teardown can still wait for it.
type tail struct {
	context registry.Vendor
	work    registry.Work
	over    chan struct{} // closed once the marker has ended and been released
}

type tails struct {
	mu      sync.Mutex // guards pending
	pending []*tail
}

func (t *tails) matching(wanted func(*tail) bool) []*tail {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.pending), func(each *tail) bool { return !wanted(each) })
}

func (t *tails) await(ctx context.Context, in registry.Vendor) {
	for _, each := range t.matching(func(each *tail) bool { return each.context == in }) {
		select {
		case <-each.over:
		case <-ctx.Done():
		}
	}
}

// watch is for a queue that is about to be released.
func (p *Proxy) watch(queue registry.Remains) {
	if queue.Work == 0 || p.Settings.Observe {
		return
	}
	platform := p.Platforms[queue.Runtime]
	marker, status := enqueueMarker(platform, uintptr(queue.Vendor))
	if status != opencl.Success {
		return
	}
	_ = platform.Call(opencl.Flush, uintptr(queue.Vendor))
	if hasEnded(platform, marker) {
		p.releaseOwn(platform, opencl.ReleaseEvent, marker)
		return
	}
	added := &tail{queue.Context, queue.Work, make(chan struct{})}
	p.tails.mu.Lock()
	p.tails.pending = append(p.tails.pending, added)
	p.tails.mu.Unlock()
	// Polling, because a wait would cost a thread for each queue.
	p.spawn(func() {
		for pause := 20 * time.Microsecond; !hasEnded(platform, marker); pause = min(pause+pause/8, time.Minute) {
			time.Sleep(pause)
		}
		p.releaseOwn(platform, opencl.ReleaseEvent, marker)
		p.tails.mu.Lock()
		defer p.tails.mu.Unlock()
		p.tails.pending = slices.DeleteFunc(p.tails.pending, func(each *tail) bool { return each == added })
		close(added.over)
	})
}

// A marker keeps its context alive in the driver. One on a queue that was idle after all is gone within this time.
const idleMarkerTime = 5 * time.Millisecond

func (p *Proxy) awaitIdleMarkers(in registry.Vendor) {
	ctx, cancel := context.WithTimeout(context.Background(), idleMarkerTime)
	defer cancel()
	p.tails.await(ctx, in)
}

// AwaitReleased waits for the commands of a context's released queues.
func (p *Proxy) AwaitReleased(ctx context.Context, in *registry.Object) {
	p.tails.await(ctx, in.Vendor())
}

// MayUseHostMemory reports whether a released queue of a context has an unfinished transfer.
func (p *Proxy) MayUseHostMemory(in registry.Vendor) bool {
	return len(p.tails.matching(func(each *tail) bool {
		return (in == 0 || each.context == in) && each.work&registry.HostAccess != 0
	})) > 0
}
