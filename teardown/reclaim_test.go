package teardown_test

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

// device is a driver whose commands end at set times.
type device struct {
	*world
	reclaimer *teardown.Reclaimer
	start     time.Time
	commands  map[registry.Vendor]command
	off       chan struct{}

	tally           sync.Mutex // guards the rest
	waits, released int
}

type command struct {
	ends    time.Duration
	outcome teardown.Progress
}

const (
	never    = 1000 * time.Hour
	patience = time.Minute
	young    = 100
)

func onDevice(t *testing.T, test func(*testing.T, *device)) {
	synctest.Test(t, func(t *testing.T) {
		r := registry.New(registry.Options{Young: young})
		d := &device{world: &world{registry: r, caller: r.Join()}, start: time.Now(), commands: map[registry.Vendor]command{}, off: make(chan struct{})}
		d.reclaimer = &teardown.Reclaimer{Registry: r, Driver: d}
		defer close(d.off)
		test(t, d)
	})
}

func (d *device) queue() *object { return d.add(registry.Queue, 0, d.add(registry.Context, 0)) }

// enqueue adds commands that end one interval after another.
func (d *device) enqueue(queue *object, count int, interval time.Duration, outcome teardown.Progress) (events []registry.Handle) {
	for i := range count {
		event := d.add(registry.Event, 0, queue)
		d.commands[event.vendor] = command{time.Duration(i+1) * interval, outcome}
		events = append(events, event.handle)
	}
	return events
}

func (d *device) Inspect(event *registry.Object, _ *registry.Facts) teardown.Progress {
	if c := d.commands[event.Vendor()]; time.Since(d.start) >= c.ends {
		return c.outcome
	}
	return teardown.Unfinished
}

func (d *device) Wait(event *registry.Object) (ended bool) {
	d.tally.Lock()
	d.waits++
	d.tally.Unlock()
	select {
	case <-time.After(d.commands[event.Vendor()].ends - time.Since(d.start)):
		return true
	case <-d.off:
		return false
	}
}

func (d *device) ReleaseRemains(c *registry.Caller) {
	d.tally.Lock()
	defer d.tally.Unlock()
	d.released += len(c.TakeRemains(nil))
}

func (d *device) InBackground(work func(*registry.Caller)) { go work(d.registry.Join()) }

// expect goes by the test's own clock, which moves only when every goroutine waits.
func (d *device) expect(t *testing.T, released, waits int, elapsed time.Duration) {
	t.Helper()
	synctest.Wait()
	if d.released != released || d.waits != waits || time.Since(d.start) != elapsed {
		t.Errorf("%d released and %d waits in %v; want %d and %d in %v", d.released, d.waits, time.Since(d.start), released, waits, elapsed)
	}
}

func (d *device) relieve(t *testing.T, c *registry.Caller, patience time.Duration, want bool) {
	t.Helper()
	if got := d.reclaimer.Relieve(c, patience); got != want {
		t.Errorf("Relieve gave %t", got)
	}
}

func TestAllTakesWhatSucceededAndListsWhatMustWait(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		queue := d.queue()
		d.enqueue(queue, 300, 0, teardown.Succeeded)
		d.enqueue(queue, 5, 0, teardown.Unfit)
		unfinished := d.enqueue(queue, 5, never, teardown.Succeeded)
		if freed, later := d.reclaimer.All(d.caller); freed != 300 || !slices.Equal(later, unfinished) {
			t.Errorf("freed %d and left %v", freed, later)
		}
		d.expect(t, 300, 0, 0)
	})
}

func TestOldComesBackToAnUnfinishedEvent(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		queue := d.queue()
		slow := d.enqueue(queue, 1, time.Second, teardown.Succeeded)[0]
		leak := func() (newest registry.Handle) {
			for range 10 * young {
				if newest = d.enqueue(queue, 1, 0, teardown.Succeeded)[0]; d.caller.Overdue() {
					d.reclaimer.Old(d.caller)
				}
			}
			return newest
		}
		if newest := leak(); !d.registry.Alive(slow) || !d.registry.Alive(newest) || d.released == 0 {
			t.Fatal("want old, finished events reclaimed, and no others")
		}
		time.Sleep(time.Second)
		if leak(); d.registry.Alive(slow) || !d.registry.Owned(slow) {
			t.Error("the slow event did not become a record")
		}
	})
}

func TestRelieveWaitsOnlyIfItMustAndMay(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		queue := d.queue()
		d.enqueue(queue, 2, time.Second, teardown.Succeeded)
		d.relieve(t, d.caller, patience, false) // too few to matter
		d.enqueue(queue, 20, time.Second, teardown.Succeeded)
		d.relieve(t, d.caller, 0, false)
		d.enqueue(queue, 1, 0, teardown.Succeeded)
		d.relieve(t, d.caller, patience, true)
		d.expect(t, 1, 0, 0)
	})
}

func TestRelieveWaitsForHalfOfAQueueThatMoves(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		d.enqueue(d.queue(), 20, never, teardown.Succeeded)
		d.enqueue(d.queue(), 19, time.Second, teardown.Succeeded)
		d.relieve(t, d.caller, patience, true)
		d.expect(t, 10, 2, 10*time.Second)
	})
}

func TestAStuckQueueCostsThePatienceAndOneThread(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		d.enqueue(d.queue(), 20, never, teardown.Succeeded)
		for range 3 {
			d.relieve(t, d.caller, patience, false)
		}
		d.expect(t, 0, 1, 3*patience)
	})
}

func TestRelieveGivesUpWhenTheCommandsFail(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		d.enqueue(d.queue(), 19, time.Second, teardown.Unfit)
		d.relieve(t, d.caller, patience, false)
		d.expect(t, 0, 1, 10*time.Second)
	})
}

func TestRoomThatAnotherThreadMadeCountsOnce(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		other := d.registry.Join()
		d.enqueue(d.queue(), 20, 0, teardown.Succeeded)
		d.relieve(t, other, patience, true)
		d.relieve(t, d.caller, patience, true)
		d.relieve(t, d.caller, patience, false)
		d.relieve(t, other, patience, false)
	})
}

func TestAnEarlierWaitThatFreesNothingIsFollowedByANewOne(t *testing.T) {
	onDevice(t, func(t *testing.T, d *device) {
		queue := d.queue()
		failing := d.enqueue(queue, 9, time.Second, teardown.Unfit)
		d.enqueue(queue, 8, 20*time.Second, teardown.Succeeded)
		d.relieve(t, d.caller, time.Second, false) // leaves a wait for the last that fails
		for _, h := range failing {
			d.caller.DisownHandle(h)
		}
		d.relieve(t, d.caller, never, true)
	})
}
