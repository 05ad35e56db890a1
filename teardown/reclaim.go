package teardown

import (
	"sync"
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
	Wait(event *registry.Object)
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

// Relieve frees what it can for a driver that has run out, and reports whether that was anything. If no event has
// finished, it waits for some, but no longer than patience.
func (r *Reclaimer) Relieve(c *registry.Caller, patience time.Duration) bool {
	freed, later := r.All(c)
	if freed > 0 || len(later) < worthWaitingFor || patience == 0 {
		return freed > 0
	}
	// Waiting for half of each queue's backlog makes room for many calls, and leaves the device with work.
	byQueue := map[registry.Handle][]registry.Handle{}
	for _, h := range later {
		if event := c.HoldUnpacked(h); event != nil {
			if queue := event.Parent(); queue.Kind() == registry.Queue {
				byQueue[r.Registry.Handle(queue)] = append(byQueue[r.Registry.Handle(queue)], h)
			}
			c.Drop(event)
		}
	}
	ended, giveUp := make(chan struct{}, len(byQueue)), make(chan struct{})
	defer close(giveUp)
	for queue, backlog := range byQueue {
		done := r.wait(queue, backlog[len(backlog)/2])
		go func() {
			select {
			case <-done:
				ended <- struct{}{}
			case <-giveUp:
			}
		}()
	}
	timeout := time.After(patience)
	for waiting := len(byQueue); waiting > 0 && freed == 0; waiting-- {
		select {
		case <-ended:
		case <-timeout:
			waiting = 0
		}
		freed, _ = r.All(c)
	}
	return freed > 0
}

// wait starts to wait for an event, unless a wait on its queue has not ended yet: each one blocks a thread.
func (r *Reclaimer) wait(queue, event registry.Handle) <-chan struct{} {
	done := make(chan struct{})
	if earlier, waiting := r.waits.LoadOrStore(queue, done); waiting {
		return earlier.(chan struct{})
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
	return done
}
