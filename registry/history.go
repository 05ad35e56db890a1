package registry

import (
	"slices"
	"sync/atomic"
)

// Stack numbers a call stack that is kept elsewhere. Zero means that it is not known.
type Stack uint32

// Counting is how often one stack has retained and released an object.
type Counting struct {
	Stack             Stack
	Retains, Releases int
}

// SetMade notes where the object was made.
func (o *Object) SetMade(stack Stack) { atomic.StoreUint32((*uint32)(&o.made), uint32(stack)) }

func loadStack(stack *Stack) Stack { return Stack(atomic.LoadUint32((*uint32)(stack))) }

// NoteRetain notes where the object is being retained.
func (o *Object) NoteRetain(stack Stack) { o.ensureDetails().count(Counting{stack, 1, 0}) }

// NoteRelease notes where the object is being released or freed. Only one that has been retained keeps a history.
func (o *Object) NoteRelease(stack Stack) {
	if o.Count() == 0 { // it will be refused
		return
	}
	atomic.StoreUint32((*uint32)(&o.released), uint32(stack))
	if d := o.details.Load(); d != nil {
		d.count(Counting{stack, 0, 1})
	}
}

func (d *details) count(change Counting) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if change.Retains > 0 || d.history != nil {
		d.history = AddCounting(d.history, change)
	}
}

// AddCounting adds to the entry for a stack.
func AddCounting(history []Counting, change Counting) []Counting {
	i := slices.IndexFunc(history, func(c Counting) bool { return c.Stack == change.Stack })
	if i < 0 {
		return append(history, change)
	}
	history[i].Retains += change.Retains
	history[i].Releases += change.Releases
	return history
}

func (o *Object) history() []Counting {
	d := o.details.Load()
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.history)
}
