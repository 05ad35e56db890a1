// Package wiring joins the loader, the registry, teardown and the log into one proxy.
package wiring

import (
	"sync"
	"sync/atomic"
	"time"

	"oclproxy.example/oclproxy/inspect"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/teardown"
)

// Proxy is the state that every interface to the runtimes shares.
type Proxy struct {
	Settings  settings.Settings
	Log       *report.Log
	Registry  *registry.Registry
	Reclaimer *teardown.Reclaimer
	Recorder  *report.Recorder
	Growth    *report.Growth
	// InspectSocket is the descriptor that the process listens on, or -1.
	InspectSocket int
	// Platforms is indexed by registry.Runtime. It is set once, before any object is made.
	Platforms []*loader.Platform
	// BeforeContextRelease hears of each context that is about to go back to its driver. It may be nil.
	BeforeContextRelease func(registry.Vendor)

	allocations allocations
	roots       sync.Map // rootKey → registry.Handle
	adopting    sync.Mutex
	spareQueues sync.Map // a context's registry.Vendor → the queue that teardown made to unmap with
	surveyed    sync.Map // a root's registry.Handle → true
	stuck       sync.Map
	background  atomic.Int64
	tails       tails
	drops       drops
}

// The delay after which objects that waited for a call are looked at again, in case its thread missed the request.
const sweepDelay = 10 * time.Millisecond

// In strict mode, a stale use has its three stacks if the object was among this many that died last.
const strictlyRemembered = 1 << 17

// New makes a proxy around the registry that it is given the options for.
func New(s settings.Settings, log *report.Log, options registry.Options, open func(registry.Options) *registry.Registry) *Proxy {
	p := &Proxy{Settings: s, Log: log, allocations: newAllocations()}
	options.Deferred = func() {
		time.AfterFunc(sweepDelay, func() { p.InBackground((*registry.Caller).Sweep) })
	}
	if !s.Observe {
		options.Young = youngEvents
	}
	if s.Strict {
		options.Remembered = strictlyRemembered
	}
	p.Registry = open(options)
	p.Recorder = report.NewRecorder(log, s, p.Registry)
	p.Reclaimer = &teardown.Reclaimer{Registry: p.Registry, Driver: p}
	p.Growth = &report.Growth{Log: log, Owned: p.Registry.Owned, Reclaiming: !s.Observe}
	if p.InspectSocket = -1; s.Inspect && !s.Disable {
		p.Recorder.KeepAges()
		// A sandbox may forbid it, and `oclproxy run` turns it on unasked, so failing is no news.
		p.InspectSocket, _ = inspect.Serve(log, p.Recorder.Live)
	}
	return p
}

// Platform gives an object's platform.
func (p *Proxy) Platform(o *registry.Object) *loader.Platform { return p.Platforms[o.Runtime()] }

// InBackground does work on another goroutine, and releases what dies of it.
func (p *Proxy) InBackground(work func(*registry.Caller)) { p.spawn(func() { p.with(work) }) }

// After is InBackground once a channel has been closed.
func (p *Proxy) After(done <-chan struct{}, work func(*registry.Caller)) {
	p.spawn(func() {
		<-done
		p.with(work)
	})
}

func (p *Proxy) with(work func(*registry.Caller)) {
	c := p.Registry.Join()
	defer c.Leave()
	work(c)
	p.ReleaseRemains(c)
}

// LogFailures tells of what a teardown could not do.
func (p *Proxy) LogFailures(outcome teardown.Outcome) {
	const mostLines = 10
	for _, err := range outcome.Failures[:min(len(outcome.Failures), mostLines)] {
		p.Log.Once("teardown: %v", err)
	}
	if more := len(outcome.Failures) - mostLines; more > 0 {
		p.Log.Printf("teardown: and %d more failures", more)
	}
}

func (p *Proxy) spawn(work func()) {
	p.background.Add(1)
	go func() {
		defer p.background.Add(-1)
		defer p.Log.Recover(nil)
		work()
	}()
}

// Quiet reports whether the proxy has no work of its own in a driver, and no released queue has any.
func (p *Proxy) Quiet() bool { return p.background.Load() == 0 }

// ReleaseRemains gives back to the drivers what has died through a Caller.
func (p *Proxy) ReleaseRemains(c *registry.Caller) {
	var room [128]registry.Remains
	for _, remains := range c.TakeRemains(room[:0]) {
		if err := p.Release(remains); err != nil {
			p.Log.Once("could not release a %v: %v", remains.Kind, err)
		}
	}
}

// Teardown prepares a teardown of everything that this process made.
func (p *Proxy) Teardown(occasion teardown.Occasion) *teardown.Teardown {
	return &teardown.Teardown{Registry: p.Registry, Driver: p, Occasion: occasion, Deadline: p.Settings.Deadline, Stuck: &p.stuck}
}
