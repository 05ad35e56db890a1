package report

import (
	"maps"
	"time"
)

const (
	firstInterval = 10 * time.Millisecond
	mostCensuses  = 256
	// A census of many objects takes a while, and may have this small a share of one processor.
	censusShare = 100
)

// keepTimeline takes a census at intervals that grow with the process's age.
func (r *Recorder) keepTimeline() {
	defer r.log.Recover(nil)
	for interval, taken := firstInterval, 0; ; taken++ {
		start := time.Now()
		if !r.takeCensus() {
			return
		}
		if taken == mostCensuses {
			interval, taken = 2*interval, taken/2
		}
		time.Sleep(max(interval, censusShare*time.Since(start)))
	}
}

// takeCensus reports whether the process is still running.
func (r *Recorder) takeCensus() bool {
	live := map[string]int{}
	for kind, count := range r.registry.Census() {
		live[kind.String()] = count
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.process.Ended {
		return false
	}
	timeline := r.process.Timeline
	if len(timeline) >= mostCensuses {
		timeline = everyOther(timeline)
	}
	// A level stretch needs only its two ends.
	if n := len(timeline); n > 1 && maps.Equal(timeline[n-1].Live, live) && maps.Equal(timeline[n-2].Live, live) {
		timeline = timeline[:n-1]
	}
	r.process.Timeline = append(timeline, Census{time.Since(r.process.Started).Seconds(), live})
	return true
}

func everyOther(timeline []Census) (kept []Census) {
	for i := 0; i < len(timeline); i += 2 {
		kept = append(kept, timeline[i])
	}
	return kept
}
