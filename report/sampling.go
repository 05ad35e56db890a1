package report

import (
	"math"
	"sync"

	"oclproxy.example/oclproxy/registry"
)

// sampling knows how thinly each stack was sampled, so that a site that was traced whole gets none of a fast leak.
type sampling struct {
	mu      sync.Mutex
	byStack map[registry.Stack]sampleRate
}

type sampleRate struct{ traced, skipped float64 }

// NoteTrace hears of a new object's stack, and of how many objects go untraced for each that is traced.
func (r *Recorder) NoteTrace(stack registry.Stack, skipped int) {
	s := &r.sampling
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byStack == nil {
		s.byStack = map[registry.Stack]sampleRate{}
	}
	rate := s.byStack[stack]
	s.byStack[stack] = sampleRate{rate.traced + 1, rate.skipped + float64(skipped)}
}

// spread shares out the objects that have no stack among the samples of the same kind and call.
func (s *sampling) spread(sites *fold) {
	type claim struct {
		site         *tally
		count, bytes float64
	}
	claims := map[birthplace][]claim{}
	for _, t := range sites.tallies {
		if each := s.skippedForEach(t.made); each > 0 && t.made != 0 && t.count > 0 {
			unknown := birthplace{t.kind, t.madeBy, 0}
			claims[unknown] = append(claims[unknown], claim{t, each * float64(t.count), each * float64(t.bytes)})
		}
	}
	for place, all := range claims {
		rest := sites.byPlace[place]
		if rest == nil {
			continue
		}
		var left claim
		for _, c := range all {
			left.count, left.bytes = left.count+c.count, left.bytes+c.bytes
		}
		for _, c := range all {
			count, bytes := share(rest.count, c.count, left.count), share(rest.bytes, c.bytes, left.bytes)
			left.count, left.bytes = left.count-c.count, left.bytes-c.bytes
			if count > 0 {
				c.site.count, c.site.bytes, c.site.estimated = c.site.count+count, c.site.bytes+bytes, true
				rest.count, rest.bytes = rest.count-count, rest.bytes-bytes
			}
		}
	}
}

func (s *sampling) skippedForEach(stack registry.Stack) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	rate := s.byStack[stack]
	return rate.skipped / max(1, rate.traced)
}

func share[T int | uint64](amount T, part, whole float64) T {
	if whole <= part {
		return amount
	}
	return T(math.Round(float64(amount) * part / whole))
}
