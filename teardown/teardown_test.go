package teardown_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/teardown"
)

type deed struct {
	action teardown.Action
	vendor registry.Vendor
}

// world is a registry with a driver that writes down what it is asked, and a plain model of the same graph.
type world struct {
	registry *registry.Registry
	caller   *registry.Caller
	objects  []*object
	// misbehave, if set, is the driver's answer.
	misbehave func(deed) error

	mu    sync.Mutex
	deeds []deed
}

type object struct {
	handle  registry.Handle
	vendor  registry.Vendor
	kind    registry.Kind
	context *object
	parents []*object
	gone    bool
}

func newWorld() *world {
	r := registry.New(registry.Options{})
	return &world{registry: r, caller: r.Join()}
}

func (w *world) did(action teardown.Action, vendor registry.Vendor) error {
	w.mu.Lock()
	w.deeds = append(w.deeds, deed{action, vendor})
	w.mu.Unlock()
	if w.misbehave != nil {
		return w.misbehave(deed{action, vendor})
	}
	return nil
}

func (w *world) Fail(o *registry.Object) error    { return w.did(teardown.Fail, o.Vendor()) }
func (w *world) Drain(o *registry.Object) error   { return w.did(teardown.Drain, o.Vendor()) }
func (w *world) ReadOut(o *registry.Object) error { return w.did(teardown.ReadOut, o.Vendor()) }
func (w *world) Unmap(o *registry.Object) error   { return w.did(teardown.Unmap, o.Vendor()) }
func (w *world) Free(o *registry.Object) error    { return w.did(teardown.Free, o.Vendor()) }
func (w *world) Release(r registry.Remains) error { return w.did(teardown.Release, r.Vendor) }

func (w *world) AwaitReleased(context.Context, *registry.Object) {}
func (w *world) MayUseHostMemory(registry.Vendor) bool           { return false }

func (w *world) object(o *object) *registry.Object { return w.registry.Marked(o.handle) }

func (w *world) add(kind registry.Kind, traits registry.Traits, parents ...*object) *object {
	o := &object{vendor: registry.Vendor(len(w.objects) + 1), kind: kind, parents: parents}
	spec := registry.Spec{Kind: kind, Traits: traits, Vendor: o.vendor}
	for i, parent := range parents {
		if i == 0 && kind != registry.Context {
			spec.Parent, o.context = w.object(parent), parent.context
		} else {
			spec.Others = append(spec.Others, w.object(parent))
		}
	}
	if kind == registry.Context {
		o.context = o
	}
	var err error
	if o.handle, err = w.caller.Create(&spec); err != nil {
		panic(err)
	}
	w.objects = append(w.objects, o)
	return o
}

func (w *world) teardown(occasion teardown.Occasion) *teardown.Teardown {
	return &teardown.Teardown{Registry: w.registry, Driver: w, Occasion: occasion, Deadline: time.Minute}
}

func (w *world) touched(context *object) (actions []teardown.Action) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, d := range w.deeds {
		if w.objects[d.vendor-1].context == context {
			actions = append(actions, d.action)
		}
	}
	return actions
}

func TestThePlanFollowsTheEdges(t *testing.T) {
	w := newWorld()
	device := w.add(registry.SubDevice, 0)
	context := w.add(registry.Context, 0, device)
	queue := w.add(registry.Queue, 0, context)
	svm := w.add(registry.SVM, 0, context)
	buffer := w.add(registry.Buffer, 0, context, svm)
	w.add(registry.Mapping, 0, buffer)
	w.add(registry.Event, registry.Profiled, queue)
	w.add(registry.UserEvent, 0, context)
	w.object(buffer).SetLabel("in\nput")

	const want = `context #1:
  fail if unset user event #7
  drain queue #2
  read out profiling buffer of event #6
  unmap mapping #5
  release event #6
  release user event #7
  release buffer #4 "in\nput"
  release queue #2
  free SVM allocation #3
  release context #1
after all contexts:
  release sub-device #0
`
	if got := w.teardown(teardown.Detach).Plan().String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestALongChainNeedsNoRecursion(t *testing.T) {
	w := newWorld()
	last := w.add(registry.SubDevice, 0)
	for range 200_000 {
		last = w.add(registry.SubDevice, 0, last)
	}
	if outcome := w.teardown(teardown.Detach).Run(); len(outcome.Failures) > 0 || len(w.deeds) != len(w.objects) {
		t.Fatalf("released %d of %d: %v", len(w.deeds), len(w.objects), outcome.Failures)
	}
	if !slices.IsSortedFunc(w.deeds, func(a, b deed) int { return int(b.vendor) - int(a.vendor) }) {
		t.Error("a parent went before its child")
	}
}

func TestAContextPastTheDeadlineIsLeftUntouched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld()
		stuck, healthy := w.add(registry.Context, 0), w.add(registry.Context, 0)
		queue := w.add(registry.Queue, 0, stuck)
		w.add(registry.Queue, 0, healthy)
		w.misbehave = func(d deed) error {
			if d.vendor == queue.vendor {
				time.Sleep(time.Hour)
			}
			return nil
		}
		start := time.Now()
		outcome := w.teardown(teardown.Detach).Run()
		if waited := time.Since(start); waited != time.Minute || outcome.Idle() ||
			len(outcome.Failures) != 1 || !strings.Contains(outcome.Failures[0].Error(), "context #0") {
			t.Errorf("after %v: %v", waited, outcome.Failures)
		}
		time.Sleep(2 * time.Hour) // the driver wakes, too late
		if got := w.touched(stuck); !slices.Equal(got, []teardown.Action{teardown.Drain}) || len(w.registry.Snapshot()) != 2 {
			t.Errorf("the stuck context saw %v, and %d objects are left", got, len(w.registry.Snapshot()))
		}
		if got := w.touched(healthy); len(got) != 3 {
			t.Errorf("the healthy context saw %v", got)
		}
	})
}

func TestTeardownWaitsForACallInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld()
		context := w.add(registry.Context, 0)
		w.add(registry.UserEvent, 0, context)
		w.caller.Mark(w.object(w.add(registry.Queue, 0, context)))
		go func() {
			time.Sleep(time.Second)
			if got := w.touched(context); !slices.Equal(got, []teardown.Action{teardown.Fail}) {
				t.Errorf("during the call the driver saw %v", got)
			}
			w.add(registry.Buffer, 0, context) // what the call made
			w.caller.Unmark()
		}()
		if outcome := w.teardown(teardown.Detach).Run(); len(outcome.Failures) > 0 || len(w.registry.Snapshot()) > 0 {
			t.Errorf("failures %v, left %v", outcome.Failures, w.registry.Snapshot())
		}
	})
}

func TestFailuresAndPanicsStopNothingElse(t *testing.T) {
	w := newWorld()
	failing, panicking := w.add(registry.Context, 0), w.add(registry.Context, 0)
	buffer, queue := w.add(registry.Buffer, 0, failing), w.add(registry.Queue, 0, panicking)
	refusal := errors.New("refused")
	w.misbehave = func(d deed) error {
		if d.vendor == queue.vendor {
			panic("a bug")
		}
		return map[registry.Vendor]error{buffer.vendor: refusal}[d.vendor]
	}
	failures := errors.Join(w.teardown(teardown.Detach).Run().Failures...)
	if !errors.Is(failures, refusal) || !strings.Contains(failures.Error(), "a bug") || len(w.touched(failing)) != 2 {
		t.Errorf("failures %v; the context with a failed release saw %v", failures, w.touched(failing))
	}
}

func TestAnEventReclaimedAfterThePlanIsNotReadOut(t *testing.T) {
	w := newWorld()
	event := w.add(registry.Event, registry.Profiled, w.add(registry.Queue, 0, w.add(registry.Context, 0)))
	run := w.teardown(teardown.Departure)
	nodes := run.Nodes()
	w.caller.Archive([]registry.Finished{{Event: w.caller.HoldUnpacked(event.handle)}})

	if failures := run.RunFrom(nodes).Failures; len(failures) > 0 || len(w.registry.Snapshot()) > 0 {
		t.Errorf("failures %v, left %v", failures, w.registry.Snapshot())
	}
	if slices.ContainsFunc(w.deeds, func(d deed) bool { return d.vendor == 0 }) {
		t.Errorf("the driver was given NULL: %v", w.deeds)
	}
}

func TestOnlyADepartureAvoidsHazards(t *testing.T) {
	for _, occasion := range []teardown.Occasion{teardown.Detach, teardown.Departure} {
		w := newWorld()
		shared, reading := w.add(registry.Context, registry.Graphics), w.add(registry.Context, 0)
		w.object(w.add(registry.Queue, 0, reading)).Notes().AddWork(registry.HostAccess, 0)
		outcome := w.teardown(occasion).Run()
		avoided := occasion == teardown.Departure
		if (w.touched(shared) == nil) != avoided || (w.touched(reading) == nil) != avoided || outcome.Idle() == avoided {
			t.Errorf("occasion %d: the driver saw %v, and the outcome is %+v", occasion, w.deeds, outcome)
		}
	}
}

var parentKinds = map[registry.Kind][]registry.Kind{
	registry.SubDevice: {}, registry.Context: {}, registry.Queue: {registry.Context}, registry.SVM: {registry.Context},
	registry.Buffer: {registry.Context}, registry.SubBuffer: {registry.Buffer}, registry.Image: {registry.Buffer},
	registry.Program: {registry.Context}, registry.Kernel: {registry.Program}, registry.UserEvent: {registry.Context},
	registry.Event: {registry.Queue}, registry.CommandBuffer: {registry.Queue, registry.Kernel, registry.Buffer},
}

func (w *world) pick(t *rapid.T, fits func(*object) bool) *object {
	candidates := slices.DeleteFunc(slices.Clone(w.objects), func(o *object) bool { return o.gone || !fits(o) })
	if len(candidates) == 0 {
		return nil
	}
	return rapid.SampledFrom(candidates).Draw(t, "object")
}

func (w *world) addRandom(t *rapid.T) {
	kind := rapid.SampledFrom(slices.Sorted(maps.Keys(parentKinds))).Draw(t, "kind")
	var parents []*object
	for i, want := range parentKinds[kind] {
		parent := w.pick(t, func(o *object) bool { return o.kind == want && (i == 0 || o.context == parents[0].context) })
		if parent != nil {
			parents = append(parents, parent)
		} else if i == 0 {
			return
		}
	}
	if device := w.pick(t, func(o *object) bool { return o.kind == registry.SubDevice }); device != nil && kind == registry.Context {
		parents = append(parents, device)
	}
	w.add(kind, 0, parents...)
}

// replay checks what the driver was asked since last time: nothing twice, nothing after its end, children first.
func (w *world) replay(t *rapid.T) {
	for _, remains := range w.caller.TakeRemains(nil) {
		w.deeds = append(w.deeds, deed{teardown.Release, remains.Vendor})
	}
	for _, d := range w.deeds {
		o := w.objects[d.vendor-1]
		if o.gone {
			t.Fatalf("%v of %v after its end", d.action, o.kind)
		}
		if o.gone = d.action >= teardown.Unmap; o.gone {
			for _, child := range w.objects {
				if !child.gone && slices.Contains(child.parents, o) {
					t.Fatalf("%v went before its %v", o.kind, child.kind)
				}
			}
		}
	}
	w.deeds = nil
	if left := slices.DeleteFunc(slices.Clone(w.objects), func(o *object) bool { return o.gone }); len(left) != len(w.registry.Snapshot()) {
		t.Fatalf("the driver has %d objects and the registry %d", len(left), len(w.registry.Snapshot()))
	}
}

func (w *world) detach(t *rapid.T, only *object) {
	run := w.teardown(teardown.Detach)
	if only != nil {
		run.Roots = []registry.Handle{only.handle}
	}
	if first, second := run.Plan(), run.Plan(); fmt.Sprint(first) != fmt.Sprint(second) {
		t.Fatalf("two plans differ:\n%v\n%v", first, second)
	}
	if failures := run.Run().Failures; len(failures) > 0 {
		t.Fatal(failures)
	}
	for _, o := range w.objects {
		chosen, actions := only == nil || o.context == only, w.touched(o.context)
		if !chosen && o.context != nil && actions != nil {
			t.Fatalf("another context saw %v", actions)
		}
		if chosen && !o.gone && o.kind == registry.Queue && !slices.Contains(w.deeds, deed{teardown.Drain, o.vendor}) {
			t.Fatal("a queue was not drained")
		}
		if o.context != nil && !slices.IsSortedFunc(actions, func(a, b teardown.Action) int { return int(min(a, teardown.Unmap)) - int(min(b, teardown.Unmap)) }) {
			t.Fatalf("phases out of order: %v", actions)
		}
	}
	w.replay(t)
	if left := w.pick(t, func(o *object) bool { return only == nil || o.context == only }); left != nil {
		t.Fatalf("a %v was left", left.kind)
	}
}

func TestRandomSequencesWithDetaches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		count := func(change func(*registry.Object)) func(*rapid.T) {
			return func(t *rapid.T) {
				if o := w.pick(t, func(o *object) bool { return registry.Counted.Has(o.kind) }); o != nil {
					held, err := w.caller.Hold(o.handle, registry.AnyKind)
					if err != nil {
						t.Fatal(err)
					}
					change(held)
					w.caller.Drop(held)
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"": w.replay,
			"create": func(t *rapid.T) {
				for range 8 {
					w.addRandom(t)
				}
			},
			"retain":  count(w.caller.Retain),
			"release": count(func(o *registry.Object) { _ = w.caller.Release(o) }), // some are extra
			"detach": func(t *rapid.T) {
				if context := w.pick(t, func(o *object) bool { return o.kind == registry.Context }); context != nil {
					w.detach(t, context)
				}
			},
		})
		w.detach(t, nil)
	})
}
