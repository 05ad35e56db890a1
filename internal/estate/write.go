package estate

import (
	"encoding/json"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
)

// Writer is the core's side. A nil Writer does nothing.
type Writer struct {
	File *os.File
	// Account is what the edge is to add. Its bytes never change.
	Account atomic.Pointer[[]byte]

	recorder *report.Recorder
	stacks   atomic.Uint32 // how many have been written

	mu      sync.Mutex // guards the rest, and writes
	account account
	began   time.Time
	spent   time.Duration
	late    *time.Timer
}

// Keeping the account fresh may take this much time, and a tenth of the process's age. Past that it lags.
const (
	allowance = 100 * time.Millisecond
	lag       = 100 * time.Millisecond
)

// NewWriter starts a file in a folder.
func NewWriter(folder string, chosen settings.Settings, base registry.Handle, recorder *report.Recorder) (*Writer, error) {
	file, err := os.CreateTemp(folder, "")
	if err != nil {
		return nil, err
	}
	chosen.Log, chosen.Report = settings.ExpandPID(chosen.Log), settings.ExpandPID(chosen.Report)
	w := &Writer{File: file, recorder: recorder, account: account{Settings: chosen, Base: base}, began: time.Now()}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.late = time.AfterFunc(lag, func() { w.Update() })
	w.updateLocked()
	return w, nil
}

// NoteStack goes before an object is given the stack.
func (w *Writer) NoteStack(id registry.Stack) {
	if w == nil || uint32(id) <= w.stacks.Load() {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for next := w.stacks.Load() + 1; next <= uint32(id); next++ {
		text, _ := json.Marshal(w.recorder.Stacks.Frames(registry.Stack(next)))
		// If the disk is full, so that this fails, the account will be missing too.
		_, _ = w.File.Write(slices.Concat(foreign.Bytes([]Heading{{Stack, uint32(len(text))}}), text))
		w.stacks.Store(next)
	}
}

// Update follows a change to the findings that must not be missed, with any contexts whose leaks it has added.
func (w *Writer) Update(surveyed ...registry.Handle) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(surveyed) > 0 {
		w.account.Surveyed = surveyed
	}
	w.updateLocked()
}

// UpdateSoon is Update for a change that may come millions of times.
func (w *Writer) UpdateSoon() {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.spent < allowance+time.Since(w.began)/10 {
		w.updateLocked()
	} else {
		w.late.Reset(lag)
	}
}

func (w *Writer) updateLocked() {
	start := time.Now()
	w.account.Report = w.recorder.Report(nil)
	text, _ := json.Marshal(w.account)
	w.Account.Store(&text)
	w.spent += time.Since(start)
	if w.account.Settings.Report != "" { // its timeline grows
		w.late.Reset(max(lag, time.Since(w.began)/100))
	}
}
