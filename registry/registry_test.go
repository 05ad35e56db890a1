package registry_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"oclproxy.example/oclproxy/internal/must"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

func create(t testing.TB, c *registry.Caller, spec registry.Spec) registry.Handle {
	t.Helper()
	h, err := c.Create(&spec)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func hold(t testing.TB, c *registry.Caller, h registry.Handle) *registry.Object {
	t.Helper()
	o, err := c.Hold(h, registry.AnyKind)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func release(c *registry.Caller, h registry.Handle) error {
	o, err := c.Hold(h, registry.AnyKind)
	if err != nil {
		return err
	}
	defer c.Drop(o)
	return c.Release(o)
}

var buffer = registry.Spec{Kind: registry.Buffer, MadeBy: opencl.CreateBuffer, Vendor: 1}

func TestAnObjectIsOneCacheLine(t *testing.T) {
	if size := unsafe.Sizeof(registry.Object{}); size != 64 {
		t.Errorf("an object takes %d bytes", size)
	}
}

func TestFaultsSayWhatHappened(t *testing.T) {
	c := registry.New(registry.Options{Remembered: 1}).Join()
	forgotten := create(t, c, buffer)
	c.DisownHandle(forgotten)
	for range 1000 {
		c.DisownHandle(create(t, c, buffer))
	}
	live, dead := create(t, c, buffer), create(t, c, buffer)
	o := hold(t, c, dead)
	o.SetLabel("weights")
	c.Disown(o)
	c.Drop(o)

	for h, want := range map[registry.Handle][]string{
		dead:      {"buffer #", `"weights"`, "made by clCreateBuffer", "was already released"},
		forgotten: {"event #0", "released earlier"},
		live:      {"buffer #", "is no event"},
		live + 1:  {"is not the handle of any event"},
		0:         {"is not the handle"},
	} {
		_, err := c.Hold(h, registry.Events)
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%#x gave %v, which lacks %q", h, err, part)
			}
		}
	}
}

// With a range of R, a value must not come back within R/2 creations, whatever stays alive.
func TestWrappingSkipsLiveHandlesAndRepeatsLate(t *testing.T) {
	const serials = 1 << 11
	c := registry.New(registry.Options{Range: serials, MaxRange: serials, Remembered: 16}).Join()
	kept := map[registry.Handle]registry.Vendor{}
	lastSeen := map[registry.Handle]int{}
	repeats := 0
	for i := range 20 * serials {
		spec := buffer
		spec.Vendor = registry.Vendor(i + 1)
		h := create(t, c, spec)
		if _, alive := kept[h]; alive {
			t.Fatalf("%#x was given out while alive", h)
		}
		if before, seen := lastSeen[h]; seen {
			if repeats++; i-before < serials/2 {
				t.Fatalf("%#x came back after %d creations", h, i-before)
			}
		}
		lastSeen[h] = i
		if i%7 == 0 && len(kept) < serials/3 {
			kept[h] = spec.Vendor
		} else {
			c.DisownHandle(h)
		}
	}
	if repeats == 0 {
		t.Error("the range never wrapped")
	}
	for h, vendor := range kept {
		if got := hold(t, c, h).Vendor(); got != vendor {
			t.Fatalf("%#x is now object %d, not %d", h, got, vendor)
		}
	}
}

func TestTheRangeGrowsWhenItFillsAndThenRefuses(t *testing.T) {
	const first, largest = 1 << 8, 1 << 12
	var reached registry.Handle
	r := registry.New(registry.Options{Range: first, MaxRange: largest, Reach: func(h registry.Handle) error {
		reached = max(reached, h)
		return nil
	}})
	c := r.Join()
	var handles []registry.Handle
	for {
		spec := buffer
		h, err := c.Create(&spec)
		if errors.Is(err, registry.ErrFull) {
			break
		}
		if err != nil || h > reached {
			t.Fatalf("handle %#x, reached %#x: %v", h, reached, err)
		}
		handles = append(handles, h)
	}
	if len(handles) != largest/2 || len(r.Snapshot()) != len(handles) {
		t.Errorf("made %d objects and found %d, want %d", len(handles), len(r.Snapshot()), largest/2)
	}
}

func TestARangeThatCannotBeReachedLosesNothing(t *testing.T) {
	refusal := errors.New("no memory")
	failure := refusal
	c := registry.New(registry.Options{Reach: func(registry.Handle) error { return failure }}).Join()
	spec := buffer
	if _, err := c.Create(&spec); !errors.Is(err, refusal) {
		t.Fatalf("got %v", err)
	}
	failure = nil
	hold(t, c, create(t, c, buffer))
}

func TestAMarkPutsOffDeathUntilASweep(t *testing.T) {
	deferrals := 0
	r := registry.New(registry.Options{Deferred: func() { deferrals++ }})
	owner, user := r.Join(), r.Join()
	h := create(t, owner, buffer)
	o := hold(t, user, h)
	user.Mark(o)
	user.Drop(o)

	if err := release(owner, h); err != nil {
		t.Fatal(err)
	}
	owner.Sweep()
	if remains := owner.TakeRemains(nil); len(remains) != 0 || deferrals != 1 {
		t.Fatalf("under a mark: remains %v, %d deferrals", remains, deferrals)
	}
	if got, _ := problem(release(owner, h)); got != registry.ExtraRelease {
		t.Errorf("a second release gave problem %v", got)
	}
	user.Unmark()
	user.Sweep()
	if remains := user.TakeRemains(nil); len(remains) != 1 {
		t.Errorf("after the call: remains %v", remains)
	}
}

func TestAMappingDoesNotKeepItsBuffer(t *testing.T) {
	r := registry.New(registry.Options{})
	c := r.Join()
	h := create(t, c, buffer)
	o := hold(t, c, h)
	create(t, c, registry.Spec{Kind: registry.Mapping, Parent: o, Vendor: 0x1000})
	c.Drop(o)
	if err := release(c, h); err != nil {
		t.Fatal(err)
	}
	if remains, left := c.TakeRemains(nil), r.Snapshot(); len(remains) != 1 || len(left) != 0 {
		t.Errorf("remains %v, left %v", remains, left)
	}
}

func TestOnlyTheLastEventOfAnInOrderQueueProvesItIdle(t *testing.T) {
	for properties, want := range map[uint64]registry.Work{0: 0, opencl.QueueOutOfOrder: registry.Commands | registry.HostAccess} {
		r := registry.New(registry.Options{})
		c := r.Join()
		queue := hold(t, c, create(t, c, registry.Spec{Kind: registry.Queue, Properties: properties}))
		enqueue := func(work registry.Work) *registry.Object {
			h := create(t, c, registry.Spec{Kind: registry.Event, Parent: queue})
			queue.Notes().AddWork(work, h)
			return hold(t, c, h)
		}
		earlier, last := enqueue(registry.Commands), enqueue(registry.HostAccess)
		if r.NoteEnded(earlier); queue.Notes().Work()&registry.HostAccess == 0 {
			t.Error("an earlier event settled a later transfer")
		}
		if r.NoteEnded(last); queue.Notes().Work() != want {
			t.Errorf("with properties %d, work is %v", properties, queue.Notes().Work())
		}
	}
}

func TestAForkedChildKeepsHandlesAndMakesNewOnes(t *testing.T) {
	parent := registry.New(registry.Options{})
	c := parent.Join()
	device, kept, dead := create(t, c, registry.Spec{Kind: registry.Device}), create(t, c, buffer), create(t, c, buffer)
	c.DisownHandle(dead)

	c = registry.Inherit(parent, registry.Options{}).Join()
	if hold(t, c, device).Is(registry.Inherited) || !hold(t, c, kept).Is(registry.Inherited) {
		t.Error("only the buffer should count as inherited")
	}
	if _, err := c.Hold(dead, registry.AnyKind); err == nil {
		t.Error("a dead object came back")
	}
	if h := create(t, c, buffer); h <= dead {
		t.Errorf("new handle %#x is among the parent's", h)
	}
}

// Threads race to release, retain and derive from the same handles. Each object must die exactly once.
func TestRacingThreadsReleaseEachObjectOnce(t *testing.T) {
	const threads, rounds = 8, 20000
	r := registry.New(registry.Options{Range: 1 << 14, Remembered: 8})
	var shared [16]atomic.Uintptr
	var made atomic.Uintptr
	var deaths [threads*rounds + 1]atomic.Int32
	bury := func(c *registry.Caller) {
		for _, remains := range c.TakeRemains(nil) {
			deaths[remains.Vendor].Add(1)
		}
	}
	var workers sync.WaitGroup
	for seed := range uint64(threads) {
		workers.Go(func() {
			random, c := rand.New(rand.NewPCG(seed, 0)), r.Join()
			for range rounds {
				slot := &shared[random.IntN(len(shared))]
				o, _ := c.Hold(registry.Handle(slot.Load()), registry.AnyKind)
				switch choice := random.IntN(8); {
				case o == nil || choice == 0:
					h, err := c.Create(&registry.Spec{Kind: registry.Buffer, Parent: o, Vendor: registry.Vendor(made.Add(1))})
					if err != nil {
						t.Error(err)
					}
					c.DisownHandle(registry.Handle(slot.Swap(uintptr(h))))
				case choice == 1:
					c.Retain(o)
				case choice == 2:
					vendor := o.Vendor()
					c.Mark(o)
					c.Drop(o)
					runtime.Gosched()
					if o = nil; deaths[vendor].Load() != 0 {
						t.Error("a marked object died")
					}
					c.Unmark()
					c.Sweep()
				default:
					_ = c.Release(o) // some are extra
				}
				if o != nil {
					c.Drop(o)
				}
				bury(c)
			}
		})
	}
	workers.Wait()
	c := r.Join()
	for _, node := range r.Snapshot() {
		c.DisownHandle(node.Handle)
	}
	c.Sweep()
	bury(c)
	for vendor := uintptr(1); vendor <= made.Load(); vendor++ {
		if n := deaths[vendor].Load(); n != 1 {
			t.Fatalf("object %d died %d times", vendor, n)
		}
	}
}

func TestCreateAndReleaseAllocateNothing(t *testing.T) {
	c := registry.New(registry.Options{}).Join()
	var remains []registry.Remains
	cycle := func() {
		spec := buffer
		h, _ := c.Create(&spec)
		_ = release(c, h)
		remains = c.TakeRemains(remains[:0])
	}
	for range 10000 {
		cycle()
	}
	if n := testing.AllocsPerRun(100, func() {
		for range 1000 {
			cycle()
		}
	}); n != 0 {
		t.Errorf("%v allocations for 1,000 objects", n)
	}
}

// A released event that waits for its callback must not count towards a leak.
func TestAHeldObjectIsNotOwned(t *testing.T) {
	r := registry.New(registry.Options{})
	c := r.Join()
	h := must.Get(c.Create(&registry.Spec{Kind: registry.Context}))
	o := must.Get(c.Hold(h, registry.AnyKind))
	if !r.Owned(h) {
		t.Error("a new object is not owned")
	}
	if must.Do(c.Release(o)); r.Owned(h) || !r.Alive(h) {
		t.Errorf("after its release, a held object is owned: %t, alive: %t", r.Owned(h), r.Alive(h))
	}
}
