//go:build soak

package stress_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

var raceLength = flag.Duration("race-for", 10*time.Minute, "how long the threads race, over all modes")

func TestThreadsForLong(t *testing.T) { raceInEachMode(t, *raceLength) }

func TestEachDriverCallFailsAndStallsInEveryEnding(t *testing.T) {
	for _, completion := range []string{"enqueue", "finish"} {
		setup := rig.OnDriver(t, "COMPLETE="+completion).Proxied()
		for _, ending := range endings {
			for _, status := range []int{oddError, outOfResources} {
				t.Run(fmt.Sprint(completion, status), func(t *testing.T) { failEach(t, setup, ending, true, status) })
			}
			t.Run(completion+"-stall", func(t *testing.T) { stallEach(t, setup, ending, true) })
		}
	}
}
