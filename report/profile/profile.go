// Package profile writes a report as a pprof profile.
package profile

import (
	"io"
	"slices"

	pprof "github.com/google/pprof/profile"

	"oclproxy.example/oclproxy/report"
)

// The values of a sample.
const (
	leakedObjects = iota
	leakedBytes
	liveObjects
	liveBytes
	faults
	columns
)

// Write writes the compressed profile. It opens at the leaks, or else at what is alive, or else at the faults.
func Write(out io.Writer, r *report.Report) error {
	b := builder{locations: map[report.Frame]*pprof.Location{}, functions: map[[2]string]*pprof.Function{}}
	b.SampleType = []*pprof.ValueType{
		leakedObjects: {Type: "leaked_objects", Unit: "count"},
		leakedBytes:   {Type: "leaked_bytes", Unit: "bytes"},
		liveObjects:   {Type: "live_objects", Unit: "count"},
		liveBytes:     {Type: "live_bytes", Unit: "bytes"},
		faults:        {Type: "faults", Unit: "count"},
	}
	// This keeps pprof from looking for an executable to take symbols from.
	b.Mapping = []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	b.Comments = []string{r.Summary()}
	for _, f := range r.Findings {
		switch f.Kind {
		case report.Leak:
			b.addGroup(f.Objects, leakedObjects, leakedBytes)
		case report.Fault:
			b.add(f.Call, f.Called, map[string][]string{"status": {f.Status}})[faults] = int64(f.Objects.Count)
		}
	}
	for _, site := range r.Sites {
		b.addGroup(site, liveObjects, liveBytes)
	}
	for _, column := range []int{faults, liveObjects, leakedObjects} {
		if slices.ContainsFunc(b.Sample, func(s *pprof.Sample) bool { return s.Value[column] != 0 }) {
			b.DefaultSampleType = b.SampleType[column].Type
		}
	}
	return b.Write(out)
}

type builder struct {
	pprof.Profile
	locations map[report.Frame]*pprof.Location
	functions map[[2]string]*pprof.Function // by name and file
}

func (b *builder) addGroup(g report.Group, objects, bytes int) {
	values := b.add(g.MadeBy, g.Made, map[string][]string{"kind": {g.Kind}, "label": g.Labels})
	values[objects], values[bytes] = int64(g.Count), int64(g.Bytes)
}

// add makes a sample, and gives its values to fill in.
func (b *builder) add(call string, stack report.Stack, tags map[string][]string) []int64 {
	sample := &pprof.Sample{Value: make([]int64, columns), Label: map[string][]string{}}
	tags["call"] = []string{call}
	for name, texts := range tags {
		for _, text := range texts {
			sample.Label[name] = append(sample.Label[name], report.Printable(text))
		}
	}
	if len(stack) == 0 {
		stack = report.Stack{{Function: call + " (site not known)"}}
	}
	// pprof charges the innermost frame, which should be the program's own and not a binding's.
	for _, frame := range stack[slices.Index(stack, stack.Site()):] {
		sample.Location = append(sample.Location, b.location(frame))
	}
	b.Sample = append(b.Sample, sample)
	return sample.Value
}

func (b *builder) location(frame report.Frame) *pprof.Location {
	if b.locations[frame] == nil {
		b.locations[frame] = &pprof.Location{
			ID:      uint64(len(b.Location) + 1),
			Mapping: b.Mapping[0],
			Line:    []pprof.Line{{Function: b.function(frame), Line: int64(frame.Line)}},
		}
		b.Location = append(b.Location, b.locations[frame])
	}
	return b.locations[frame]
}

func (b *builder) function(frame report.Frame) *pprof.Function {
	name := frame.Function
	if name == "" {
		name = frame.String()
	}
	key := [2]string{report.Printable(name), report.Printable(frame.File)}
	if b.functions[key] == nil {
		b.functions[key] = &pprof.Function{ID: uint64(len(b.Function) + 1), Name: key[0], Filename: key[1]}
		b.Function = append(b.Function, b.functions[key])
	}
	return b.functions[key]
}
