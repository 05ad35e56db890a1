package main

import (
	"context"
	"sync/atomic"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// A driver fires its callbacks soon after their commands end, or never: several do not for a user event or a command
// that failed. Such a callback must not keep its event, and so its context, for ever.
const callbackGrace = 100 * time.Millisecond

// holding lists the callbacks that hold an object which passes a test. The test runs while they still do.
func holding(wanted func(*registry.Object) bool) (all []*callback) {
	for _, found := range callbacks.waiting.Range {
		cb := found.(*callback)
		cb.mu.Lock()
		if len(cb.held) > 0 && wanted(cb.held[0]) {
			all = append(all, cb)
		}
		cb.mu.Unlock()
	}
	return all
}

// stopHolding leaves the callback to fire after all, if it does, with a handle that may be dead.
func (cb *callback) stopHolding(c *registry.Caller) {
	for _, o := range cb.takeHeld() {
		c.Drop(o)
	}
}

// settleCallbacks waits for a drained context's callbacks, and takes the holds from those that do not come.
func settleCallbacks(ctx context.Context, c *registry.Caller, in *registry.Object) {
	pending := func() []*callback { return holding(func(o *registry.Object) bool { return o.Context() == in }) }
	none := func() bool { return len(pending()) == 0 }
	grace, cancel := context.WithTimeout(ctx, callbackGrace)
	defer cancel()
	teardown.Await(grace, none)
	for _, cb := range pending() {
		cb.stopHolding(c)
	}
	teardown.Await(ctx, none)
	proxy.DropPending(c)
}

var watchingCallbacks atomic.Bool

// watchForLostCallbacks looks now and then, as long as any callback holds an event, for those that will not come.
func watchForLostCallbacks() {
	if watchingCallbacks.Load() || watchingCallbacks.Swap(true) {
		return
	}
	var suspects map[*callback]bool
	var look func()
	pause := callbackGrace
	look = func() {
		proxy.InBackground(func(c *registry.Caller) {
			if exitState.begun.Load() {
				return
			}
			suspects = dropLostCallbacks(c, suspects)
			watchingCallbacks.Store(false)
			if len(holding(func(o *registry.Object) bool { return registry.Events.Has(o.Kind()) })) > 0 && !watchingCallbacks.Swap(true) {
				if pause = min(2*pause, 10*time.Second); len(suspects) > 0 {
					pause = callbackGrace
				}
				time.AfterFunc(pause, look)
			}
		})
	}
	time.AfterFunc(pause, look)
}

// dropLostCallbacks gives the callbacks that seem lost, and gives up on those that did last time too.
func dropLostCallbacks(c *registry.Caller, before map[*callback]bool) map[*callback]bool {
	// One that is running may be holding the others up.
	if callbacks.running.Load() > 0 {
		return nil
	}
	suspects := map[*callback]bool{}
	for _, cb := range holding(func(o *registry.Object) bool { return registry.Events.Has(o.Kind()) && o.Count() == 0 }) {
		event, err := c.Hold(cb.subject, registry.Events)
		if err != nil {
			continue
		}
		if event.Kind() == registry.UserEvent || proxy.State(event) < opencl.Complete {
			if suspects[cb] = true; before[cb] {
				cb.stopHolding(c)
			}
		}
		c.Drop(event)
	}
	return suspects
}
