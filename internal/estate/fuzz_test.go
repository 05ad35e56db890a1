package estate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
)

func entry(kind Kind, content []byte) []byte {
	return slices.Concat(foreign.Bytes([]Heading{{kind, uint32(len(content))}}), content)
}

// object gives the words of a registry.Remnant with one reference.
func object(serial, parent uint64, kind registry.Kind) []byte {
	return foreign.Bytes([]uint64{serial<<32 | 1, parent << 32, 0, 0, 1<<32 | 1, uint64(kind) << 16})
}

// The edge copies from a process that may have damaged its own memory. What is accepted must make a sound report.
func FuzzEstate(f *testing.F) {
	objects := slices.Concat(entry(Stack, []byte(`[{"file":"a.c","line":1}]`)),
		entry(Objects, slices.Concat(object(1, 0, registry.Context), object(2, 1, registry.Buffer))), entry(Label, []byte("frame")))
	whole := slices.Concat(objects, entry(Account, []byte(`{"Report":{"processes":[{"pid":1}]}}`)))
	f.Add(whole)
	f.Add(slices.Concat(entry(Objects, object(3, 0, 200)), whole))
	f.Add(whole[:len(whole)-1])
	f.Add(slices.Concat(whole, entry(Release, foreign.Bytes([]uint64{2 * registry.HandleStride}))))
	folder := f.TempDir()
	path, stored := filepath.Join(folder, "estate"), filepath.Join(folder, "report.json")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		e, err := read(path)
		if err != nil || e.Report == nil {
			return
		}
		// The input must not choose which files are written.
		e.Settings = settings.Settings{Strict: true, Log: os.DevNull, Report: stored}
		status := e.settle(0)
		r, err := merge.Read(stored)
		if err != nil {
			t.Fatal(err)
		}
		if len(r.Processes) != 1 || !r.Processes[0].Ended || (status == report.FindingsStatus) != (len(r.Findings) > 0) {
			t.Errorf("status %d with %+v", status, r)
		}
	})
}
