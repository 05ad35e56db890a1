package registry_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"oclproxy.example/oclproxy/registry"
)

// leaker makes events on one queue. An event's first timestamp is its name in the driver.
type leaker struct {
	testing.TB
	registry       *registry.Registry
	caller         *registry.Caller
	context, queue registry.Handle
}

func newLeaker(t testing.TB, r *registry.Registry) *leaker {
	l := &leaker{TB: t, registry: r, caller: r.Join()}
	l.context = create(t, l.caller, registry.Spec{Kind: registry.Context})
	l.queue = create(t, l.caller, registry.Spec{Kind: registry.Queue, Parent: r.Marked(l.context)})
	return l
}

func (l *leaker) event(vendor registry.Vendor) registry.Handle {
	return create(l, l.caller, registry.Spec{Kind: registry.Event, Vendor: vendor, Parent: l.registry.Marked(l.queue)})
}

// archive reports whether the event was there and free to take.
func archive(c *registry.Caller, h registry.Handle) bool {
	o := c.HoldUnpacked(h)
	return o != nil && len(c.Archive([]registry.Finished{{Event: o, Facts: registry.Facts{Times: registry.Times{uint64(o.Vendor())}}}})) == 0
}

func (l *leaker) reclaimed(vendor registry.Vendor) registry.Handle {
	l.Helper()
	h := l.event(vendor)
	if !archive(l.caller, h) {
		l.Fatalf("event %d was not archived", vendor)
	}
	l.expectRemains(registry.Event)
	return h
}

func (l *leaker) expectRemains(want ...registry.Kind) {
	l.Helper()
	var got []registry.Kind
	for _, remains := range l.caller.TakeRemains(nil) {
		got = append(got, remains.Kind)
	}
	if !slices.Equal(got, want) {
		l.Fatalf("the driver got back %v, want %v", got, want)
	}
}

// expectRecord leaves the event revived.
func (l *leaker) expectRecord(h registry.Handle, vendor registry.Vendor) {
	l.Helper()
	o := hold(l, l.caller, h)
	defer l.caller.Drop(o)
	want := registry.Facts{Queue: l.queue, Context: l.context, Times: registry.Times{uint64(vendor)}}
	if !o.Is(registry.Reclaimed) || *o.Facts() != want {
		l.Fatalf("%v is not the record %v", l.registry.Describe(o), want)
	}
}

func (l *leaker) release(handles ...registry.Handle) {
	l.Helper()
	for _, h := range handles {
		if err := release(l.caller, h); err != nil {
			l.Fatal(err)
		}
	}
}

func (l *leaker) expectGone(handles ...registry.Handle) {
	l.Helper()
	for _, h := range handles {
		if _, err := l.caller.Hold(h, registry.AnyKind); err == nil || l.registry.Owned(h) {
			l.Fatalf("%#x is still there", h)
		}
	}
}

func TestRecordsKeepTheirParentsUntilTheLastIsReleased(t *testing.T) {
	l := newLeaker(t, registry.New(registry.Options{}))
	first, second := l.reclaimed(1), l.reclaimed(2)
	l.release(l.queue, l.context, first)
	l.expectRemains()
	l.expectRecord(second, 2)
	l.release(second)
	l.expectRemains(registry.Queue, registry.Context)
	l.expectGone(first, second)
}

func TestAnEventInUseIsNotArchived(t *testing.T) {
	l := newLeaker(t, registry.New(registry.Options{}))
	h, user := l.event(1), l.registry.Join()
	o := hold(t, user, h)
	if archive(l.caller, h) {
		t.Fatal("a held event was archived")
	}
	user.Mark(o)
	user.Drop(o)
	if archive(l.caller, h) {
		t.Fatal("a marked event was archived")
	}
	l.expectRemains()
	user.Unmark()
	if !archive(l.caller, h) {
		t.Fatal("an idle event was not archived")
	}
}

func TestOnlyUnreleasedEventsGrowOldAndTheOldestFirst(t *testing.T) {
	const young = 100
	l := newLeaker(t, registry.New(registry.Options{Young: young}))
	for range 10 * young {
		if l.release(l.event(1)); l.caller.Overdue() {
			t.Fatal("released events grew old")
		}
	}
	var leaked, old []registry.Handle
	for range 10 * young {
		if leaked = append(leaked, l.event(1)); l.caller.Overdue() {
			old = l.caller.TakeOld(old)
		}
	}
	if left := len(leaked) - len(old); left < young || left > 3*young || !slices.Equal(old, leaked[:len(old)]) {
		t.Errorf("of %v, these grew old: %v", leaked, old)
	}
}

func TestAnEventRevivedManyTimesIsListedOnce(t *testing.T) {
	l := newLeaker(t, registry.New(registry.Options{}))
	h := l.reclaimed(1)
	for range 10 {
		archive(l.caller, h)
		l.expectRecord(h, 1)
	}
	if listed := l.registry.Unpacked(); !slices.Equal(listed, []registry.Handle{h}) {
		t.Errorf("listed %v", listed)
	}
}

func TestWrappingSkipsRecords(t *testing.T) {
	const serials = 1 << 11
	l := newLeaker(t, registry.New(registry.Options{Range: serials, MaxRange: serials, Remembered: 16}))
	kept := map[registry.Handle]registry.Vendor{}
	for i := range registry.Vendor(20 * serials) {
		h := l.reclaimed(i)
		if _, taken := kept[h]; taken {
			t.Fatalf("%#x was given out while it had a record", h)
		}
		// One long run, and then single ones.
		if i < serials/8 || i%199 == 0 {
			kept[h] = i
		} else {
			l.release(h)
		}
	}
	for h, vendor := range kept {
		l.expectRecord(h, vendor)
	}
}

func TestRecordsGrowTheRangeAndThenFillIt(t *testing.T) {
	const serials = 1 << 10
	l := newLeaker(t, registry.New(registry.Options{Range: serials, MaxRange: 16 * serials, Remembered: 16}))
	var kept []registry.Handle
	for {
		h, err := l.caller.Create(&registry.Spec{Kind: registry.Event, Vendor: registry.Vendor(len(kept)), Parent: l.registry.Marked(l.queue)})
		if errors.Is(err, registry.ErrFull) {
			break
		}
		archive(l.caller, h)
		kept = append(kept, h)
	}
	if len(kept) <= serials {
		t.Errorf("full after %d events", len(kept))
	}
	for i, h := range kept {
		l.expectRecord(h, registry.Vendor(i))
	}
	l.release(kept...)
	l.event(1)
}

func TestPurgeFreesOnlyTheRecordsThatATeardownEnded(t *testing.T) {
	r := registry.New(registry.Options{})
	ended, other := newLeaker(t, r), newLeaker(t, r)
	var gone, kept []registry.Handle
	for i := range registry.Vendor(500) {
		gone, kept = append(gone, ended.reclaimed(i)), append(kept, other.reclaimed(i))
	}
	ended.expectRecord(gone[0], 0)
	for _, node := range r.Snapshot() {
		if node.Context == ended.context {
			ended.caller.DisownHandle(node.Handle)
		}
	}
	ended.expectRemains(registry.Queue, registry.Context)
	r.Purge()
	ended.expectGone(gone...)
	// A new shape takes the place of the purged one.
	heir := newLeaker(t, r)
	heir.expectRecord(heir.reclaimed(7), 7)
	for i, h := range kept {
		other.expectRecord(h, registry.Vendor(i))
	}
}

func TestUnanchorLetsGoOfReleasedParentsAlone(t *testing.T) {
	l := newLeaker(t, registry.New(registry.Options{}))
	h := l.reclaimed(1)
	for _, parent := range []struct {
		handle registry.Handle
		kind   registry.Kind
	}{{l.queue, registry.Queue}, {l.context, registry.Context}} {
		if l.caller.Unanchor() {
			t.Fatalf("an owned %v was let go", parent.kind)
		}
		l.release(parent.handle)
		l.expectRemains()
		if !l.caller.Unanchor() {
			t.Fatalf("a released %v was kept", parent.kind)
		}
		l.expectRemains(parent.kind)
		l.expectRecord(h, 1)
		archive(l.caller, h)
	}
	l.release(h)
	if left := l.registry.Snapshot(); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAForkedChildInheritsRecords(t *testing.T) {
	parent := newLeaker(t, registry.New(registry.Options{}))
	packed, revived := parent.reclaimed(1), parent.reclaimed(2)
	parent.expectRecord(revived, 2)

	child := *parent
	child.registry = registry.Inherit(parent.registry, registry.Options{})
	child.caller = child.registry.Join()
	own := newLeaker(t, child.registry)
	made := own.reclaimed(3)
	own.expectRecord(made, 3)
	child.expectRecord(packed, 1)
	child.expectRecord(revived, 2)
	if !hold(t, child.caller, packed).Is(registry.Inherited) || hold(t, child.caller, made).Is(registry.Inherited) {
		t.Error("the child cannot tell its own records from its parent's")
	}
	parent.expectGone(made)
	parent.expectRecord(packed, 1)
}

// Each thread owns one reference to each event, and gives it up at some point while all of them archive and use it.
func TestRacingArchivesHoldsAndReleases(t *testing.T) {
	const threads, count = 4, 1000
	l := newLeaker(t, registry.New(registry.Options{}))
	events := make([]registry.Handle, count)
	for i := range events {
		events[i] = l.event(registry.Vendor(i + 1))
		for range threads - 1 {
			l.caller.Retain(l.registry.Marked(events[i]))
		}
	}
	l.release(l.queue, l.context)

	var all sync.WaitGroup
	remains := make([][]registry.Remains, threads)
	for thread := range threads {
		all.Go(func() {
			c, random := l.registry.Join(), rand.New(rand.NewPCG(1, uint64(thread)))
			for i := range events {
				for range 8 {
					archive(c, events[min(count-1, i+random.IntN(4))])
					next := min(count-1, i+random.IntN(4))
					o, err := c.Hold(events[next], registry.Events)
					if err != nil {
						t.Error(err)
						return
					}
					if o.Is(registry.Reclaimed) && o.Facts().Times[0] != uint64(next+1) {
						t.Errorf("event %d has the facts %v", next+1, o.Facts())
					}
					c.Drop(o)
				}
				if err := release(c, events[i]); err != nil {
					t.Error(err)
				}
			}
			remains[thread] = c.TakeRemains(nil)
		})
	}
	all.Wait()

	given := slices.Concat(remains...)
	distinct := map[registry.Remains]bool{}
	for _, each := range given {
		distinct[each] = true
	}
	if len(given) != count+2 || len(distinct) != len(given) || l.registry.EverReclaimed() == 0 {
		t.Errorf("%d releases of %d objects, with %d reclaimed", len(given), len(distinct), l.registry.EverReclaimed())
	}
	l.expectGone(events...)
}
