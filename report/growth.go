package report

import (
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

const (
	// samplePeriod is how many creations one sample stands for.
	samplePeriod = 1024
	// A site has clearly leaked when about this many of its objects are alive.
	leakedObjects = 100_000
	// A program may well set up that many buffers or kernels, so those must also go on growing after this long.
	settlingTime = time.Minute
)

// NextSample gives how many creations to let pass before the next sample. It varies, so that no loop keeps step with it.
func NextSample() int { return 1 + rand.IntN(2*samplePeriod-1) }

// Growth names the sites whose objects pile up, from a sample of the objects that they make.
type Growth struct {
	Log *Log
	// Owned reports whether the program has yet to release a handle.
	Owned func(registry.Handle) bool
	// Reclaiming is whether leaked events are being taken care of.
	Reclaiming bool

	mu    sync.Mutex // guards sites
	sites map[origin]*pile
}

type origin struct {
	madeBy opencl.Function
	kind   registry.Kind
	site   uintptr
}

type pile struct {
	samples []registry.Handle
	checkAt int       // the number of samples at which to count the live ones
	large   time.Time // since when it has been, if it is
	settled int       // how many samples were alive after the settling time, if that has passed
	named   bool
}

// Sample notes a new object, and logs its site if that has now clearly leaked.
func (g *Growth) Sample(made registry.Description, site Site) {
	if alive := g.note(made, site.Key()); alive == 0 {
		return
	} else if made.Kind == registry.Event && g.Reclaiming {
		g.Log.Printf("%v: about %d events were never released; the proxy is reclaiming them; called from %v", made.MadeBy, alive, site)
	} else {
		g.Log.Printf("%v: about %d objects of kind %v were never released, and keep piling up; called from %v", made.MadeBy, alive, made.Kind, site)
	}
}

func (g *Growth) note(made registry.Description, site uintptr) (leaked int) {
	const threshold = leakedObjects / samplePeriod
	g.mu.Lock()
	defer g.mu.Unlock()
	key := origin{made.MadeBy, made.Kind, site}
	if g.sites == nil {
		g.sites = map[origin]*pile{}
	}
	if g.sites[key] == nil {
		g.sites[key] = &pile{checkAt: threshold + 1}
	}
	p := g.sites[key]
	if p.named {
		return 0
	}
	if p.samples = append(p.samples, made.Handle); len(p.samples) < p.checkAt {
		return 0
	}
	p.samples = slices.DeleteFunc(p.samples, func(h registry.Handle) bool { return !g.Owned(h) })
	alive := len(p.samples)
	p.checkAt = max(threshold+1, alive+alive/8)
	switch {
	case alive <= threshold:
		p.large, p.settled = time.Time{}, 0
	// Growth by half is well clear of the sampling's noise.
	case made.Kind == registry.Event || p.settled > 0 && alive >= p.settled+p.settled/2:
		*p = pile{named: true}
		return alive * samplePeriod / 1000 * 1000
	case p.large.IsZero():
		p.large = time.Now()
	case p.settled == 0 && time.Since(p.large) >= settlingTime:
		p.settled = alive
	}
	return 0
}
