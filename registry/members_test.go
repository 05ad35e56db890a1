package registry_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"oclproxy.example/oclproxy/registry"
)

// The range is small, so that serial numbers come round and land in other contexts.
func TestOneContextsSnapshotIsItsPartOfTheWhole(t *testing.T) {
	r := registry.New(registry.Options{Range: 1 << 12, Remembered: 4})
	callers, random := []*registry.Caller{r.Join(), r.Join()}, rand.New(rand.NewPCG(1, 2))
	create := func(kind registry.Kind, parent registry.Handle) registry.Handle {
		c := callers[random.IntN(len(callers))]
		spec := registry.Spec{Kind: kind}
		if parent != 0 {
			spec.Parent = r.Marked(parent)
		}
		h, err := c.Create(&spec)
		if err != nil {
			t.Fatal(err)
		}
		return h
	}
	contexts := []registry.Handle{create(registry.Context, 0), create(registry.Context, 0), create(registry.Context, 0)}
	var buffers []registry.Handle
	for i := range 20_000 {
		if buffers = append(buffers, create(registry.Buffer, contexts[random.IntN(len(contexts))])); len(buffers) > 500 {
			chosen := random.IntN(len(buffers))
			callers[0].DisownHandle(buffers[chosen])
			buffers = slices.Delete(buffers, chosen, chosen+1)
		}
		if i%997 != 0 {
			continue
		}
		want := slices.DeleteFunc(r.Snapshot(), func(node registry.Node) bool { return node.Context != contexts[1] })
		slices.SortFunc(want, func(a, b registry.Node) int { return int(a.Serial) - int(b.Serial) })
		if diff := cmp.Diff(want, r.SnapshotOf(contexts[1])); diff != "" {
			t.Fatalf("after %d buffers (-want +got):\n%s", i, diff)
		}
	}
}
