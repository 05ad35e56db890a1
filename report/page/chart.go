package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/report"
)

// The plot's size is also in the template.
const (
	plotWidth, plotHeight = 240, 90
	mostLines             = 16
)

// A chart shows one kind of object on a scale of its own, since events can outnumber contexts a million to one.
type chart struct {
	Kind    string
	Peak    int
	Seconds float64
	Lines   []line
	// Of counts the processes that had this kind. Only those with the highest peaks have a line.
	Of int
}

type line struct {
	*report.Process
	Peak   int
	Points string
	// X and Y are the last point, which is all there is of a very short run.
	X, Y float64
}

// charts gives the highest first.
func charts(processes []report.Process) (all []chart) {
	lines, seconds := map[string][]line{}, 0.0
	for i, p := range processes {
		peaks := map[string]int{}
		for _, census := range p.Timeline {
			seconds = max(seconds, census.Seconds)
			for kind, count := range census.Live {
				if count > peaks[kind] {
					peaks[kind] = count
				}
			}
		}
		for kind, peak := range peaks {
			lines[kind] = append(lines[kind], line{Process: &processes[i], Peak: peak})
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(lines)) {
		highest := lines[kind]
		slices.SortStableFunc(highest, func(a, b line) int { return cmp.Compare(b.Peak, a.Peak) })
		c := chart{Kind: kind, Peak: highest[0].Peak, Seconds: seconds, Lines: highest[:min(len(highest), mostLines)], Of: len(highest)}
		for i := range c.Lines {
			c.trace(&c.Lines[i])
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b chart) int { return cmp.Compare(b.Peak, a.Peak) })
	return all
}

func (c chart) trace(l *line) {
	var points strings.Builder
	for _, census := range l.Timeline {
		l.X = plotWidth * census.Seconds / cmp.Or(c.Seconds, 1)
		l.Y = plotHeight * (1 - float64(census.Live[c.Kind])/float64(c.Peak))
		fmt.Fprintf(&points, "%.1f,%.1f ", l.X, l.Y)
	}
	l.Points = points.String()
}
