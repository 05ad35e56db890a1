package registry_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"oclproxy.example/oclproxy/registry"
)

// modelled is an object as the simplest reading of the rules has it: alive while counted, or while a child is.
type modelled struct {
	handle  registry.Handle
	vendor  registry.Vendor
	kind    registry.Kind
	count   int
	parents []*modelled
	dead    bool
}

type model struct {
	registry *registry.Registry
	callers  []*registry.Caller
	objects  []*modelled
}

func (m *model) live(kinds registry.Kinds) (live []*modelled) {
	for _, o := range m.objects {
		if !o.dead && kinds.Has(o.kind) {
			live = append(live, o)
		}
	}
	return live
}

// collect kills what nothing keeps. Children are younger than their parents, so one pass from the end is enough.
func (m *model) collect() map[registry.Vendor]*modelled {
	died, needed := map[registry.Vendor]*modelled{}, map[*modelled]bool{}
	for _, o := range slices.Backward(m.objects) {
		if !o.dead && o.count == 0 && !needed[o] {
			o.dead, died[o.vendor] = true, o
		}
		for _, parent := range o.parents {
			needed[parent] = needed[parent] || !o.dead
		}
	}
	return died
}

var parentKinds = map[registry.Kind]registry.Kind{
	registry.Context: registry.None, registry.Queue: registry.Context, registry.Buffer: registry.Context,
	registry.SubBuffer: registry.Buffer, registry.Program: registry.Context, registry.Kernel: registry.Program,
	registry.Event: registry.Queue, registry.CommandBuffer: registry.Queue,
}

func (m *model) create(t *rapid.T, c *registry.Caller) {
	kind := rapid.SampledFrom(slices.Sorted(maps.Keys(parentKinds))).Draw(t, "kind")
	made := &modelled{kind: kind, count: 1, vendor: registry.Vendor(len(m.objects) + 1)}
	for _, want := range []registry.Kind{parentKinds[kind], map[registry.Kind]registry.Kind{registry.CommandBuffer: registry.Kernel}[kind]} {
		if candidates := m.live(want.Set()); len(candidates) > 0 {
			made.parents = append(made.parents, rapid.SampledFrom(candidates).Draw(t, "parent"))
		} else if want != registry.None {
			return
		}
	}
	spec := registry.Spec{Kind: kind, Vendor: made.vendor}
	for i, parent := range made.parents {
		o, err := c.Hold(parent.handle, parent.kind.Set())
		if err != nil {
			t.Fatalf("holding a live parent: %v", err)
		}
		defer c.Drop(o)
		if i == 0 {
			spec.Parent = o
		} else {
			spec.Others = append(spec.Others, o)
		}
	}
	var quick bool
	if (kind == registry.Buffer || kind == registry.Event) && rapid.Bool().Draw(t, "quickly") {
		made.handle, quick = c.CreateQuickly(&spec)
	}
	if !quick {
		var err error
		if made.handle, err = c.Create(&spec); err != nil {
			t.Fatal(err)
		}
	}
	if slices.ContainsFunc(m.objects, func(o *modelled) bool { return o.handle == made.handle }) {
		t.Fatalf("handle %#x was given out twice", made.handle)
	}
	m.objects = append(m.objects, made)
}

func problem(err error) (registry.Problem, bool) {
	if fault, ok := errors.AsType[*registry.Fault](err); ok {
		return fault.Problem, true
	}
	return 0, false
}

// onAny picks any object ever made, and acts on it if it is alive.
func (m *model) onAny(act func(*rapid.T, *registry.Caller, *modelled, *registry.Object)) func(*rapid.T, *registry.Caller) {
	return func(t *rapid.T, c *registry.Caller) {
		if len(m.objects) == 0 {
			return
		}
		want := rapid.SampledFrom(m.objects).Draw(t, "object")
		o, err := c.Hold(want.handle, want.kind.Set())
		if got, faulted := problem(err); faulted != want.dead || faulted && got != registry.Stale {
			t.Fatalf("holding %+v: %v", want, err)
		}
		if err == nil {
			act(t, c, want, o)
			c.Drop(o)
		}
	}
}

// countQuickly may decline, and must then have changed nothing, which check sees.
func (m *model) countQuickly(t *rapid.T, c *registry.Caller) {
	if len(m.objects) == 0 {
		return
	}
	want, change := rapid.SampledFrom(m.objects).Draw(t, "object"), rapid.SampledFrom([]int{-1, +1}).Draw(t, "change")
	done := c.CountQuickly(want.handle, want.kind.Set(), int32(change))
	if done != (want.count > 0 && want.count+change > 0) {
		t.Fatalf("counting %+v by %d reported %v", want, change, done)
	}
	if done {
		want.count += change
	}
}

func (m *model) endQuickly(t *rapid.T) {
	if len(m.objects) == 0 {
		return
	}
	c, want := rapid.SampledFrom(m.callers).Draw(t, "caller"), rapid.SampledFrom(m.objects).Draw(t, "object")
	var remains registry.Remains
	if !c.EndQuickly(want.handle, registry.Memory|registry.Events, &remains) {
		return
	}
	want.count--
	if died := m.collect(); len(died) != 1 || died[remains.Vendor] != want {
		t.Fatalf("ending %+v gave %+v, but %d should have died", want, remains, len(died))
	}
}

// step does an action on any Caller, and checks that just the right objects died, children first.
func (m *model) step(action func(*rapid.T, *registry.Caller)) func(*rapid.T) {
	return func(t *rapid.T) {
		c := rapid.SampledFrom(m.callers).Draw(t, "caller")
		action(t, c)
		died := m.collect()
		for _, remains := range c.TakeRemains(nil) {
			o := died[remains.Vendor]
			if o == nil || o.kind != remains.Kind {
				t.Fatalf("%+v died, and should not have", remains)
			}
			delete(died, o.vendor)
			for _, child := range died {
				if slices.Contains(child.parents, o) {
					t.Fatalf("%+v died before its child %+v", o, child)
				}
			}
		}
		if len(died) > 0 {
			t.Fatalf("%d objects should have died", len(died))
		}
	}
}

func (m *model) check(t *rapid.T) {
	got, want := map[registry.Handle]int{}, map[registry.Handle]int{}
	for _, node := range m.registry.Snapshot() {
		got[node.Handle] = int(node.Count)
	}
	for _, o := range m.live(registry.AnyKind) {
		want[o.handle] = o.count
	}
	if !maps.Equal(got, want) {
		t.Fatalf("counts are %v, want %v", got, want)
	}
}

func TestRandomSequencesAgreeWithTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := registry.New(registry.Options{Remembered: 4})
		m := &model{registry: r, callers: []*registry.Caller{r.Join(), r.Join()}}
		release := m.onAny(func(t *rapid.T, c *registry.Caller, want *modelled, o *registry.Object) {
			if got, faulted := problem(c.Release(o)); faulted != (want.count == 0) || faulted && got != registry.ExtraRelease {
				t.Fatalf("releasing %+v: fault %v, %v", want, faulted, got)
			}
			want.count = max(0, want.count-1)
		})
		t.Repeat(map[string]func(*rapid.T){
			"":              m.check,
			"create":        m.step(m.create),
			"create again":  m.step(m.create),
			"release":       m.step(release),
			"count quickly": m.step(m.countQuickly),
			"end quickly":   m.endQuickly,
			"retain": m.step(m.onAny(func(_ *rapid.T, c *registry.Caller, want *modelled, o *registry.Object) {
				c.Retain(o)
				want.count++
			})),
			"disown": m.step(m.onAny(func(t *rapid.T, c *registry.Caller, want *modelled, o *registry.Object) {
				if owned := c.Disown(o); owned != (want.count > 0) {
					t.Fatalf("disowning %+v reported %v", want, owned)
				}
				want.count = 0
			})),
		})
	})
}
