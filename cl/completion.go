package cl

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// A wait that cannot be cancelled is quickest in the driver, where it blocks a thread. Only so many do at once.
var blockingWaits = make(chan struct{}, 4)

// follow runs ended, which may be nil, once an event's command has ended or if there is no event. Unless ctx is nil, it
// waits for that, and gives the command's error or the context's.
func (c *call) follow(ctx context.Context, event *registry.Object, ended func(*registry.Caller)) error {
	if event == nil || event.Is(registry.Reclaimed) || ctx != nil && ctx.Done() == nil && c.block(event) {
		if ended != nil {
			ended(c.caller)
		}
		return c.outcome(event)
	}
	done := c.watch(event, ended)
	if ctx == nil {
		return c.err
	}
	_ = c.check(c.flushFor(event))
	select {
	case <-done:
		return c.outcome(event)
	case <-ctx.Done():
		if c.HasEnded(event) {
			return c.outcome(event)
		}
		return c.fail(context.Cause(ctx))
	}
}

// mayStall reports whether a wait or a flush could keep out the very call that would end it. Oclgrind takes one call at
// a time, and runs commands inside those two.
func (c *call) mayStall(event *registry.Object) bool {
	return c.Platform(event).Serial() && (event.Kind() == registry.UserEvent || c.Registry.AnyAwaited())
}

func (c *call) flushFor(event *registry.Object) opencl.Status {
	if queue := event.Parent(); queue.Kind() == registry.Queue && !c.mayStall(event) {
		return c.Platform(event).Call(opencl.Flush, uintptr(queue.Vendor()))
	}
	return opencl.Success
}

func (c *call) block(event *registry.Object) (waited bool) {
	if c.mayStall(event) {
		return false
	}
	select {
	case blockingWaits <- struct{}{}:
		c.Wait(event)
		<-blockingWaits
		return true
	default:
		return false
	}
}

func (c *call) outcome(event *registry.Object) error {
	if event == nil {
		return c.err
	}
	if c.Registry.NoteEnded(event); c.State(event) < opencl.Complete {
		return c.fail(fmt.Errorf("the command failed: %w", opencl.Status(c.State(event))))
	}
	return c.err
}

// watcher holds an event until its command ends. Every wait for one event shares a watcher.
type watcher struct {
	event   *registry.Object
	context registry.Handle
	once    sync.Once
	done    chan struct{}
}

var (
	watchers sync.Map // the event's registry.Handle → *watcher
	polling  atomic.Bool
)

var onEventEnd = sync.OnceValue(func() uintptr {
	return loader.NewCallback(func(_, _, handle uintptr) uintptr {
		if w, known := watchers.Load(registry.Handle(handle)); known {
			w.(*watcher).finish(registry.Handle(handle))
		}
		return 0
	})
})

func (c *call) watch(event *registry.Object, ended func(*registry.Caller)) <-chan struct{} {
	h := c.Registry.Handle(event)
	made := &watcher{event: event, context: c.Registry.Handle(event.Context()), done: make(chan struct{})}
	event.HoldAgain()
	found, known := watchers.LoadOrStore(h, made)
	if known {
		c.caller.Drop(event)
	} else {
		// If this fails, polling will notice.
		_ = c.platform.Call(opencl.SetEventCallback, uintptr(event.Vendor()), opencl.Complete, onEventEnd(), uintptr(h))
		if !polling.Swap(true) {
			time.AfterFunc(pollInterval, poll)
		}
	}
	done := found.(*watcher).done
	if ended != nil {
		c.After(done, ended)
	}
	return done
}

// finish leaves the release to another goroutine, since this may be the driver's own thread.
func (w *watcher) finish(h registry.Handle) {
	w.once.Do(func() {
		close(w.done)
		proxy().InBackground(func(c *registry.Caller) {
			watchers.Delete(h)
			c.Drop(w.event)
		})
	})
}

// Several drivers fire no callback for a command that failed.
const pollInterval = 100 * time.Millisecond

func poll() {
	polling.Store(false)
	if pollWatchers(0) > 0 && !polling.Swap(true) {
		time.AfterFunc(pollInterval, poll)
	}
}

// pollWatchers finishes the watchers whose commands have ended, and counts those of a context, or of all if it is zero.
func pollWatchers(in registry.Handle) (count int) {
	c := begin(opencl.GetEventInfo)
	defer c.end()
	for key, value := range watchers.Range {
		h, w := key.(registry.Handle), value.(*watcher)
		if in != 0 && w.context != in {
			continue
		}
		count++
		if event, err := c.caller.Hold(h, registry.Events); err == nil {
			if c.Platform(event).Serial() {
				_ = c.flushFor(event) // in case its wait could not
			}
			if c.HasEnded(event) {
				w.finish(h)
			}
			c.caller.Drop(event)
		}
	}
	return count
}

// settleCommands lets the watchers of a drained context go.
func settleCommands(ctx context.Context, _ *registry.Caller, in *registry.Object) {
	teardown.Await(ctx, func() bool { return pollWatchers(proxy().Registry.Handle(in)) == 0 })
}
