package teardown

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"oclproxy.example/oclproxy/registry"
)

// Progress is how far an event's command has got.
type Progress uint8

// What matters of an event's progress.
const (
	Unfinished Progress = iota
	Succeeded
	// Unfit is a failed command, or an event that the driver will not fully describe. It is never reclaimed.
	Unfit
)

// EventDriver is what reclaiming asks of the runtimes.
type EventDriver interface {
	// Inspect does not block. If the command has succeeded, it fills in the facts.
	Inspect(event *registry.Object, facts *registry.Facts) Progress
	// Wait returns when the event's command has ended, which may be never.
	Wait(event *registry.Object) (ended bool)
	// ReleaseRemains gives back to the drivers what has died through a Caller.
	ReleaseRemains(*registry.Caller)
	// InBackground does work on another goroutine.
	InBackground(work func(*registry.Caller))
}

// Reclaimer takes finished events from the drivers and leaves records of them. It is safe for concurrent use.
type Reclaimer struct {
	Registry *registry.Registry
	Driver   EventDriver

	waits sync.Map // a queue's registry.Handle → a channel that is closed when a wait on it ends

	// turn lets one thread at a time reclaim in a shortage: an event that two of them hold is taken by neither.
	turn    sync.Mutex
	reliefs atomic.Uint64 // how often that has freed anything
	known   sync.Map      // a *registry.Caller → reliefs when it last asked
}

// The most events that are held, and then seized, at once.
const reclaimBatch = 128

// Old reclaims a few of the oldest events.
func (r *Reclaimer) Old(c *registry.Caller) {
	var old [reclaimBatch]registry.Handle
	if _, later := r.reclaim(c, c.TakeOld(old[:0])); len(later) > 0 {
		r.Registry.Requeue(later)
	}
}

// All reclaims every finished event. It gives how many it took from the drivers, and those that must wait.
func (r *Reclaimer) All(c *registry.Caller) (freed int, later []registry.Handle) {
	return r.reclaim(c, r.Registry.Unpacked())
}

var finishedPool = sync.Pool{New: func() any { return new([reclaimBatch]registry.Finished) }}

func (r *Reclaimer) reclaim(c *registry.Caller, events []registry.Handle) (freed int, later []registry.Handle) {
	room := finishedPool.Get().(*[reclaimBatch]registry.Finished)
	defer finishedPool.Put(room)
	finished := room[:0]
	for i, h := range events {
		if event := c.HoldUnpacked(h); event != nil {
			next, progress := &room[len(finished)], Succeeded
			if next.Event = event; !event.Is(registry.Reclaimed) {
				progress = r.Driver.Inspect(event, &next.Facts)
			}
			if progress == Succeeded {
				finished = room[:len(finished)+1]
			} else {
				c.Drop(event)
			}
			if progress == Unfinished {
				later = append(later, h)
			}
		}
		if len(finished) == reclaimBatch || i == len(events)-1 {
			later = append(later, c.Archive(finished)...)
			freed += c.CountRemains()
			r.Driver.ReleaseRemains(c)
			finished = room[:0]
		}
	}
	return freed, later
}

// With fewer unfinished events than this, a driver is not short of anything that they have.
const worthWaitingFor = 8

// A thread that keeps the turn for longer than this is stuck in the driver, or in one of the program's destructors.
const longestTurn = time.Second

// makeRoom is All in a shortage. Room that another thread has made since this one last asked counts too.
func (r *Reclaimer) makeRoom(c *registry.Caller) (made bool, later []registry.Handle) {
	ctx, cancel := context.WithTimeout(context.Background(), longestTurn)
	defer cancel()
	if Await(ctx, r.turn.TryLock) {
		defer r.turn.Unlock()
	}
	freed, later := r.All(c)
	if freed > 0 {
		r.reliefs.Add(1)
	}
	now := r.reliefs.Load()
	before, _ := r.known.Swap(c, now)
	return now > 0 && before != now, later
}

// Relieve frees what it can for a driver that has run out, and reports whether there is new room. If no event has
// finished, it waits for some, but no longer than patience.
func (r *Reclaimer) Relieve(c *registry.Caller, patience time.Duration) bool {
	made, later := r.makeRoom(c)
	if made || len(later) < worthWaitingFor || patience == 0 {
		return made
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	backlogs, ended := r.byQueue(c, later), make(chan bool)
	for queue, backlog := range backlogs {
		// Waiting for half of each queue's backlog makes room for many calls, and leaves the device with work.
		go r.watch(ctx, queue, backlog[len(backlog)/2], ended)
	}
	for waiting := len(backlogs); ; {
		if waiting > 0 {
			select {
			case own := <-ended:
				if own {
					waiting--
				}
			case <-ctx.Done():
				waiting = 0
			}
		}
		if made, _ = r.makeRoom(c); made || waiting == 0 {
			return made
		}
	}
}

func (r *Reclaimer) byQueue(c *registry.Caller, events []registry.Handle) map[registry.Handle][]registry.Handle {
	backlogs := map[registry.Handle][]registry.Handle{}
	for _, h := range events {
		if event := c.HoldUnpacked(h); event != nil {
			if queue := event.Parent(); queue.Kind() == registry.Queue {
				backlogs[r.Registry.Handle(queue)] = append(backlogs[r.Registry.Handle(queue)], h)
			}
			c.Drop(event)
		}
	}
	return backlogs
}

// watch tells of each wait on a queue that ends, and whether it was the one for this event, which is the last.
func (r *Reclaimer) watch(ctx context.Context, queue, event registry.Handle, ended chan<- bool) {
	for own := false; !own && ctx.Err() == nil; {
		var done <-chan struct{}
		done, own = r.wait(queue, event)
		select {
		case <-done:
		case <-ctx.Done():
		}
		select {
		case ended <- own:
		case <-ctx.Done():
		}
	}
}

// wait starts to wait for an event, unless a wait on its queue has not ended yet: each one blocks a thread.
func (r *Reclaimer) wait(queue, event registry.Handle) (ended <-chan struct{}, started bool) {
	done := make(chan struct{})
	if earlier, waiting := r.waits.LoadOrStore(queue, done); waiting {
		return earlier.(chan struct{}), false
	}
	r.Driver.InBackground(func(c *registry.Caller) {
		defer close(done)
		defer r.waits.Delete(queue)
		if o := c.HoldUnpacked(event); o != nil {
			defer c.Drop(o)
			if !o.Is(registry.Reclaimed) {
				r.Driver.Wait(o)
			}
		}
	})
	return done, true
}
