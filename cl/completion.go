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

// A wait is quickest in the driver, where it blocks a thread. Only so many do at once.
var blockingWaits = make(chan struct{}, 4)

// follow runs ended, which may be nil, once an event's command has ended or if there is no event. Unless ctx is nil, it
// waits for that, and gives the command's error or the context's.
func (c *call) follow(ctx context.Context, event *registry.Object, ended func(*registry.Caller)) error {
	if event == nil || event.Is(registry.Reclaimed) || ctx != nil && ctx.Done() == nil && c.block(event) {
		return c.ended(event, ended)
	}
	done := c.watch(event, ctx != nil)
	if ctx != nil {
		_ = c.check(c.flushFor(event))
		select {
		case <-done:
		case <-ctx.Done():
		}
		if isClosed(done) || c.HasEnded(event) {
			return c.ended(event, ended)
		}
		_ = c.fail(context.Cause(ctx))
	}
	if ended != nil {
		c.After(done, ended)
	}
	return c.err
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func (c *call) ended(event *registry.Object, then func(*registry.Caller)) error {
	if then != nil {
		then(c.caller)
	}
	return c.outcome(event)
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

func takeBlockingWait() bool {
	select {
	case blockingWaits <- struct{}{}:
		return true
	default:
		return false
	}
}

func (c *call) block(event *registry.Object) (ended bool) {
	if c.mayStall(event) || !takeBlockingWait() {
		return false
	}
	defer func() { <-blockingWaits }()
	return c.Wait(event)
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

// watch is told whether someone is about to wait, which flushes the queue.
func (c *call) watch(event *registry.Object, awaited bool) <-chan struct{} {
	h := c.Registry.Handle(event)
	made := &watcher{event: event, context: c.Registry.Handle(event.Context()), done: make(chan struct{})}
	event.HoldAgain()
	found, known := watchers.LoadOrStore(h, made)
	if known {
		c.caller.Drop(event)
	} else if !awaited || !c.blockElsewhere(made, h) {
		made.listen(h)
	}
	return found.(*watcher).done
}

// listen is for a watcher whose event is held.
func (w *watcher) listen(h registry.Handle) {
	// If this fails, polling will notice.
	_ = proxy().Platform(w.event).Call(opencl.SetEventCallback, uintptr(w.event.Vendor()), opencl.Complete, onEventEnd(), uintptr(h))
	if !polling.Swap(true) {
		time.AfterFunc(pollInterval, poll)
	}
}

// blockElsewhere waits in the driver on another goroutine, which is much quicker than waking one from a callback. It
// does not for a command that may never end.
func (c *call) blockElsewhere(w *watcher, h registry.Handle) (started bool) {
	if c.Platform(w.event).Serial() || w.event.Kind() == registry.UserEvent || c.Registry.AnyAwaited() || !takeBlockingWait() {
		return false
	}
	w.event.HoldAgain() // polling may finish the watcher first
	go func() {
		ended := proxy().Wait(w.event)
		if <-blockingWaits; !ended {
			w.listen(h)
		}
		if proxy().DropFromCallback(w.event); ended {
			w.finish(h)
		}
	}()
	return true
}

// finish may run on the driver's own thread. A waiter still holds the event, so there is seldom another to wake.
func (w *watcher) finish(h registry.Handle) {
	w.once.Do(func() {
		proxy().DropFromCallback(w.event)
		watchers.Delete(h)
		close(w.done)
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
func settleCommands(ctx context.Context, c *registry.Caller, in *registry.Object) {
	teardown.Await(ctx, func() bool { return pollWatchers(proxy().Registry.Handle(in)) == 0 })
	proxy().DropPending(c)
}
