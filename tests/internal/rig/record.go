package rig

import (
	"slices"
	"strings"
	"testing"
)

// A Record is the lines that the test driver wrote, and any marks that the program added between them.
type Record []string

func (r Record) String() string { return "--- record\n" + strings.Join(r, "\n") }

// Notes gives what follows the verb in each line that starts with it: Notes("new") lists the objects made.
func (r Record) Notes(verb string) []string {
	var notes []string
	for _, line := range r {
		if first, rest, _ := strings.Cut(line, " "); first == verb {
			notes = append(notes, rest)
		}
	}
	return notes
}

// Unreleased lists the objects whose last reference was not given back, oldest first.
func (r Record) Unreleased() []string {
	released := r.Notes("released")
	return slices.DeleteFunc(r.Notes("new"), func(object string) bool { return slices.Contains(released, object) })
}

// Before gives the lines before the first that equals line, which must be there.
func (r Record) Before(t testing.TB, line string) Record {
	t.Helper()
	return r[:r.find(t, line)]
}

// After gives the lines after the first that equals line, which must be there.
func (r Record) After(t testing.TB, line string) Record {
	t.Helper()
	return r[r.find(t, line)+1:]
}

func (r Record) find(t testing.TB, line string) int {
	t.Helper()
	index := slices.Index(r, line)
	if index < 0 {
		t.Fatalf("the record lacks %q\n%s", line, r)
	}
	return index
}

// RequireSequence fails the test unless these lines appear in this order, with any others between them.
func (r Record) RequireSequence(t testing.TB, lines ...string) {
	t.Helper()
	rest := r
	for _, line := range lines {
		index := slices.Index(rest, line)
		if index < 0 {
			t.Fatalf("the record lacks %q in its place in %q\n%s", line, lines, r)
		}
		rest = rest[index+1:]
	}
}

// RequireOrderlyRelease fails the test unless every object was released, after its children, and every queue after its
// commands had ended.
func (r Record) RequireOrderlyRelease(t testing.TB) {
	t.Helper()
	if left := r.Unreleased(); len(left) > 0 {
		t.Fatalf("never released: %q\n%s", left, r)
	}
	made := r.Notes("new")
	for _, edge := range r.Notes("holds") {
		if child, parent, _ := strings.Cut(edge, " "); slices.Contains(made, parent) {
			r.RequireSequence(t, "released "+child, "released "+parent)
		}
	}
	for _, entry := range r.Notes("queued") {
		command, queue, _ := strings.Cut(entry, " ")
		ended := func(note string) bool { return strings.HasPrefix(note, command+" ") }
		if !slices.ContainsFunc(r.Before(t, "released "+queue).Notes("done"), ended) {
			t.Fatalf("%s was released before %s ended\n%s", queue, command, r)
		}
	}
}
