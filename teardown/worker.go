package teardown

import (
	"context"
	"errors"
	"fmt"
	"time"

	"oclproxy.example/oclproxy/registry"
)

// worker carries out one group's steps.
type worker struct {
	*run
	caller  *registry.Caller
	remains []registry.Remains
}

// carryOut gives the reason why it stopped short, if it did.
func (w *worker) carryOut(contextHandle registry.Handle, steps []Step) error {
	// Holding everything first means that each object dies at its own step, and that none dies if time runs out.
	held := make([]*registry.Object, len(steps))
	for i, step := range steps {
		held[i], _ = w.caller.Hold(step.Object.Handle, registry.AnyKind)
	}
	defer func() {
		for i, o := range held {
			w.drop(steps[i], o)
		}
	}()
	var context *registry.Object
	if last := len(steps) - 1; last >= 0 && steps[last].Object.Handle == contextHandle {
		context = held[last]
	}

	quiet, settled := context == nil, context == nil
	for i, step := range steps {
		// User events fail first, because a call in flight may be waiting for one.
		if !quiet && step.Action > Fail {
			quiet = true
			Await(w.ctx, func() bool { return !w.caller.InUse(context) })
		}
		if !settled && step.Action > Drain && w.ctx.Err() == nil {
			settled = true
			if w.Driver.AwaitReleased(w.ctx, context); w.Settle != nil {
				w.Settle(w.ctx, w.caller, context)
			}
		}
		if w.ctx.Err() != nil {
			return ErrDeadline
		}
		if o := held[i]; o != nil {
			err := w.perform(step.Action, o)
			if errors.Is(err, ErrUnsafe) {
				return err
			}
			w.check(step, err)
			held[i] = nil
			w.drop(step, o)
		}
	}
	return nil
}

func (w *worker) perform(action Action, o *registry.Object) error {
	switch action {
	case Fail:
		err := w.Driver.Fail(o)
		if !errors.Is(err, ErrUnsafe) {
			w.caller.SetAwaited(o, false)
		}
		return err
	case Drain:
		return w.Driver.Drain(o)
	case ReadOut:
		if o.Is(registry.Reclaimed) { // since the plan was made
			return nil
		}
		return w.Driver.ReadOut(o)
	}
	if registry.Memory.Has(o.Kind()) {
		w.endLateMappings(o)
	}
	switch owned := w.caller.Disown(o); {
	case owned && action == Unmap:
		return w.Driver.Unmap(o)
	case owned && action == Free:
		return w.Driver.Free(o)
	}
	return nil
}

// endLateMappings is for those that a call in flight made after the plan. They would go with their memory, still mapped.
func (w *worker) endLateMappings(memory *registry.Object) {
	for _, h := range memory.Parts() {
		if mapping, err := w.caller.Hold(h, registry.Mapping.Set()); err == nil {
			node := w.Registry.Node(mapping)
			step := Step{lastAction(&node, w.Occasion), &node.Description}
			w.check(step, w.perform(step.Action, mapping))
			w.drop(step, mapping)
		}
	}
}

func (w *worker) drop(step Step, o *registry.Object) {
	if o == nil {
		return
	}
	w.caller.Drop(o)
	w.remains = w.caller.TakeRemains(w.remains[:0])
	for _, remains := range w.remains {
		w.check(step, w.Driver.Release(remains))
	}
}

func (w *worker) check(step Step, err error) {
	if err != nil {
		w.fail(fmt.Errorf("could not %v: %w", step, err))
	}
}

// Await polls for something that other threads bring about without telling anyone, and reports whether it came.
func Await(ctx context.Context, done func() bool) bool {
	for pause := 20 * time.Microsecond; !done(); pause = min(2*pause, 2*time.Millisecond) {
		if ctx.Err() != nil {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
