package teardown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"oclproxy.example/oclproxy/registry"
)

// Driver is what teardown asks of the runtimes. Any of it may block for ever.
type Driver interface {
	// Fail gives a user event an error status, unless it has a status already.
	Fail(userEvent *registry.Object) error
	Drain(queue *registry.Object) error
	// AwaitReleased waits for the commands of queues that have left the graph.
	AwaitReleased(ctx context.Context, in *registry.Object)
	// MayUseHostMemory reports whether any of those is a transfer.
	MayUseHostMemory(context registry.Vendor) bool
	ReadOut(event *registry.Object) error
	Unmap(mapping *registry.Object) error
	Free(allocation *registry.Object) error
	Release(remains registry.Remains) error
}

// Teardown is one ordered release of all or part of the graph.
type Teardown struct {
	Registry *registry.Registry
	Driver   Driver
	Occasion Occasion
	Deadline time.Duration
	// Stuck has the contexts that an earlier teardown is still waiting in. It may be nil.
	Stuck *sync.Map
	// Roots has the contexts and sub-devices to tear down. Nil stands for all.
	Roots []registry.Handle
	// Settle lets the program's callbacks for a drained context return. It may be nil.
	Settle func(ctx context.Context, c *registry.Caller, context *registry.Object)
}

// ErrDeadline is the cause for a context that was abandoned because it took too long.
var ErrDeadline = errors.New("missed the deadline")

// ErrUnsafe, from a Driver, abandons the context at once.
var ErrUnsafe = errors.New("it is not safe to go on")

// Outcome is what a teardown could not do.
type Outcome struct {
	// Failures has an error for each step that failed and each context that missed the deadline.
	Failures []error
	// Avoided has the groups that were left alone because of a Hazard.
	Avoided []Group
}

// Idle reports whether the runtime is known to have no work left from what was torn down.
func (o Outcome) Idle() bool {
	all := errors.Join(o.Failures...)
	return !errors.Is(all, ErrDeadline) && !errors.Is(all, ErrUnsafe) &&
		!slices.ContainsFunc(o.Avoided, func(g Group) bool { return g.Busy })
}

// Plan gives what Run would do now.
func (t *Teardown) Plan() Plan { return NewPlan(t.Nodes(), t.Occasion) }

// Nodes gives what there is to tear down.
func (t *Teardown) Nodes() []registry.Node {
	var nodes []registry.Node
	if t.Roots == nil {
		nodes = t.Registry.Snapshot()
	} else {
		nodes = t.Registry.SnapshotOf(t.Roots...)
	}
	nodes = slices.DeleteFunc(nodes, func(node registry.Node) bool { return node.Traits&registry.Inherited != 0 })
	for i := range nodes {
		if node := &nodes[i]; node.Kind == registry.Context && t.Driver.MayUseHostMemory(node.Vendor) {
			node.Work = registry.Commands | registry.HostAccess
		}
	}
	return nodes
}

// Calls in flight and callbacks can make or retain objects after a plan is made. Each pass picks up what the last one
// missed. A detach goes on until nothing is left, since the program is told so; a departure stops after this many.
const departurePasses = 3

// Run tears down, and returns by the deadline. The caller keeps new calls out meanwhile.
func (t *Teardown) Run() Outcome { return t.RunFrom(t.Nodes()) }

// RunFrom is Run for a caller that has the Nodes already.
func (t *Teardown) RunFrom(nodes []registry.Node) Outcome {
	ctx, cancel := context.WithTimeout(context.Background(), t.Deadline)
	defer cancel()
	r := &run{Teardown: t, ctx: ctx, stuck: cmp.Or(t.Stuck, new(sync.Map))}
	for pass := 1; ; pass++ {
		if plan := NewPlan(nodes, t.Occasion); plan.Empty() || !r.pass(plan) || t.Occasion == Departure && pass == departurePasses {
			break
		}
		// What two passes have left is held by a call that is on its way out.
		time.Sleep(time.Duration(min(pass-1, 20)) * 100 * time.Microsecond)
		nodes = t.Nodes()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return Outcome{slices.Clone(r.outcome.Failures), r.outcome.Avoided}
}

type run struct {
	*Teardown
	ctx   context.Context
	stuck *sync.Map

	mu      sync.Mutex // guards outcome, which a worker that is past the deadline may still write to
	outcome Outcome
}

func (r *run) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcome.Failures = append(r.outcome.Failures, err)
}

// pass runs one plan, and reports whether it did anything and kept to the deadline.
func (r *run) pass(plan Plan) bool {
	var workers errgroup.Group
	workers.SetLimit(MostWorkers)
	var avoided []Group
	for _, group := range plan.Groups {
		if group.Hazard != "" {
			avoided = append(avoided, group)
			continue
		}
		workers.Go(func() error { return r.inTime(group.Context.String(), group.Context.Handle, group.Steps) })
	}
	err := workers.Wait()
	// An abandoned context keeps its sub-devices, and the program keeps its handles to them.
	if err == nil && len(avoided) == 0 && len(plan.Devices) > 0 {
		err = r.inTime("sub-devices", 0, plan.Devices)
	}
	r.outcome.Avoided = avoided
	return err == nil && len(avoided) < len(plan.Groups)
}

// inTime runs steps on a goroutine that it can walk away from.
func (r *run) inTime(what string, context registry.Handle, steps []Step) error {
	late := fmt.Errorf("it %w of %v", ErrDeadline, r.Deadline)
	finished := make(chan error, 1)
	subject := cmp.Or(context, steps[0].Object.Handle)
	if _, stuck := r.stuck.LoadOrStore(subject, true); stuck {
		finished <- late
	} else {
		go func() {
			err := r.work(context, steps)
			r.stuck.Delete(subject)
			finished <- err
		}()
	}
	var err error
	select {
	case err = <-finished:
	case <-r.ctx.Done():
		err = ErrDeadline
	}
	if errors.Is(err, ErrDeadline) {
		err = late
	}
	if err != nil {
		r.fail(fmt.Errorf("abandoned %s: %w", what, err))
	}
	return err
}

func (r *run) work(context registry.Handle, steps []Step) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: internal error: %v", ErrUnsafe, cause)
		}
	}()
	w := worker{run: r, caller: r.Registry.Join()}
	defer w.caller.Leave()
	return w.carryOut(context, steps)
}
