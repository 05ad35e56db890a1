package registry

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Serial numbers cluster, so that pages fill and split, at the ends of the range and across a bucket's edge.
var anySerial = rapid.Custom(func(t *rapid.T) uint32 {
	start := rapid.SampledFrom([]uint32{0, 1<<bucketBits - 100, LargestRange - 200}).Draw(t, "cluster")
	return start + rapid.Uint32Range(0, 199).Draw(t, "offset")
})

var anyRecord = rapid.Custom(func(t *rapid.T) record {
	return record{
		serial: anySerial.Draw(t, "serial"),
		shape:  rapid.Uint32().Draw(t, "shape"),
		count:  rapid.Uint32().Draw(t, "count"),
		label:  string(rapid.SliceOf(rapid.Byte()).Draw(t, "label")),
		times:  rapid.Make[Times]().Draw(t, "times"),
	}
})

func TestPagesAgreeWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var packed pages
		plain := map[uint32]record{}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				added := rapid.SliceOfNDistinct(anyRecord, 0, 2*pageRecords, func(r record) uint32 { return r.serial }).Draw(t, "added")
				for _, r := range added {
					plain[r.serial] = r
				}
				packed.put(added)
			},
			"remove": func(t *rapid.T) {
				for _, serial := range rapid.SliceOf(anySerial).Draw(t, "removed") {
					delete(plain, serial)
					packed.remove(serial, func(r record) bool { return r.serial == serial })
				}
			},
			"find": func(t *rapid.T) {
				for _, serial := range slices.AppendSeq(rapid.SliceOf(anySerial).Draw(t, "sought"), maps.Keys(plain)) {
					want, exists := plain[serial]
					if got, found := packed.find(serial); found != exists || found && got != want {
						t.Fatalf("%d gave %v, %t; want %v, %t", serial, got, found, want, exists)
					}
				}
			},
			"": func(t *rapid.T) {
				if packed.count != uint64(len(plain)) {
					t.Fatalf("counted %d records of %d", packed.count, len(plain))
				}
			},
		})
	})
}
