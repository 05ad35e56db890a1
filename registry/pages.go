package registry

import (
	"encoding/binary"
	"slices"
	"sort"
)

// record is what differs between reclaimed events of one shape.
type record struct {
	serial uint32
	shape  uint32
	count  uint32
	label  string
	times  Times
}

// page packs records that are close in serial number. Each number is stored as its difference from the one before.
// Its bytes never change, so a forked child can share them.
type page struct {
	first uint32
	bytes []byte
}

const (
	pageRecords = 32
	// A bucket has the pages of 2^bucketBits serial numbers, which keeps inserting one cheap.
	bucketBits = 16
)

// pages is a sorted set of records. The registry's lock guards it.
type pages struct {
	buckets [][]page
	count   uint64
	records []record // scratch
	bytes   []byte   // scratch
}

func (p *pages) pack(records []record) page {
	bytes, serial, time := p.bytes[:0], records[0].serial, uint64(0)
	for i := range records {
		r := &records[i]
		bytes = binary.AppendUvarint(bytes, uint64(r.serial-serial))
		bytes = binary.AppendUvarint(bytes, uint64(r.shape))
		bytes = binary.AppendUvarint(bytes, uint64(len(r.label))<<32|uint64(r.count))
		bytes = append(bytes, r.label...)
		for _, t := range r.times {
			bytes, time = binary.AppendVarint(bytes, int64(t-time)), t
		}
		serial = r.serial
	}
	p.bytes = bytes
	return page{records[0].serial, slices.Clone(bytes)}
}

// all yields a page's records in order.
func (p page) all(yield func(record) bool) {
	bytes, time := p.bytes, uint64(0)
	number := func() uint64 {
		value, length := binary.Uvarint(bytes)
		bytes = bytes[length:]
		return value
	}
	for r := (record{serial: p.first}); len(bytes) > 0; {
		r.serial += uint32(number())
		r.shape = uint32(number())
		both := number()
		r.count, r.label, bytes = uint32(both), string(bytes[:both>>32]), bytes[both>>32:]
		for i := range r.times {
			step, length := binary.Varint(bytes)
			time, bytes = time+uint64(step), bytes[length:]
			r.times[i] = time
		}
		if !yield(r) {
			return
		}
	}
}

// locate gives a serial number's bucket, and the index of the page that it belongs in.
func (p *pages) locate(serial uint32) (bucket []page, index int) {
	if int(serial>>bucketBits) < len(p.buckets) {
		bucket = p.buckets[serial>>bucketBits]
	}
	return bucket, max(0, sort.Search(len(bucket), func(i int) bool { return bucket[i].first > serial })-1)
}

func (p *pages) find(serial uint32) (record, bool) {
	if bucket, i := p.locate(serial); i < len(bucket) {
		for r := range bucket[i].all {
			if r.serial >= serial {
				return r, r.serial == serial
			}
		}
	}
	return record{}, false
}

// edit rewrites the page that a serial number belongs in, which holds those below end.
func (p *pages) edit(serial uint32, change func(records []record, end uint64) []record) {
	bucket, i := p.locate(serial)
	records, next, end := p.records[:0], i, uint64(serial>>bucketBits+1)<<bucketBits
	if i < len(bucket) {
		records = slices.AppendSeq(records, bucket[i].all)
		if next++; next < len(bucket) {
			end = uint64(bucket[next].first)
		}
	}
	p.count -= uint64(len(records))
	records = change(records, end)
	p.count += uint64(len(records))
	p.records = records

	// Pages of equal length, so that a full one does not shed a page for each new record.
	var packed []page
	for left := (len(records) + pageRecords - 1) / pageRecords; left > 0; left-- {
		length := len(records) / left
		packed, records = append(packed, p.pack(records[:length])), records[length:]
	}
	for int(serial>>bucketBits) >= len(p.buckets) {
		p.buckets = append(p.buckets, nil)
	}
	if bucket = slices.Replace(bucket, i, next, packed...); len(bucket) == 0 {
		bucket = nil
	}
	p.buckets[serial>>bucketBits] = bucket
}

func bySerial(a, b record) int { return int(a.serial) - int(b.serial) }

// put adds records, or replaces those with the same serial numbers.
func (p *pages) put(added []record) {
	slices.SortFunc(added, bySerial)
	for len(added) > 0 {
		p.edit(added[0].serial, func(records []record, end uint64) []record {
			for ; len(added) > 0 && uint64(added[0].serial) < end; added = added[1:] {
				if i, found := slices.BinarySearchFunc(records, added[0], bySerial); found {
					records[i] = added[0]
				} else {
					records = slices.Insert(records, i, added[0])
				}
			}
			return records
		})
	}
}

// remove takes records out of the page that a serial number belongs in.
func (p *pages) remove(serial uint32, unwanted func(record) bool) {
	p.edit(serial, func(records []record, _ uint64) []record { return slices.DeleteFunc(records, unwanted) })
}
