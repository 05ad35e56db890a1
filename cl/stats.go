package cl

import (
	"runtime/pprof"
	"sync/atomic"
)

// ProfileName is the name of the runtime/pprof profile of open objects, with the stacks that made them.
// net/http/pprof serves it at /debug/pprof/opencl.
const ProfileName = "opencl"

var (
	liveObjects        = pprof.NewProfile(ProfileName)
	refused, collected atomic.Uint64
)

// Stats are counts for the whole process.
type Stats struct {
	// Live has the objects that are alive, by kind, such as "buffer". Some may be closed, and kept by commands.
	Live map[string]int
	// Refused counts uses of something closed, Collected the objects that the garbage collector had to close, and
	// Reclaimed the old events that were taken from the driver.
	Refused, Collected, Reclaimed uint64
}

// ReadStats takes time in proportion to the number of live objects.
func ReadStats() Stats {
	r := proxy().Registry
	stats := Stats{Live: map[string]int{}, Refused: refused.Load(), Collected: collected.Load(), Reclaimed: r.EverReclaimed()}
	for kind, count := range r.Census() {
		stats.Live[kind.String()] = count
	}
	return stats
}
