// Package stress_test tries to break the proxy: with racing threads, a failing driver, odd arguments and sanitizers.
package stress_test

import (
	"strings"
	"sync"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// complaints gives what the proxy logged, other than the calls that it refused.
func complaints(result rig.Result) (lines []string) {
	for _, line := range result.Log() {
		if !strings.Contains(line, "; refused with CL_") {
			lines = append(lines, line)
		}
	}
	return lines
}

// A crowd runs subtests that mostly sleep, more at once than t.Parallel would.
type crowd struct {
	sync.WaitGroup
	room chan struct{}
}

func newCrowd(size int) *crowd { return &crowd{room: make(chan struct{}, size)} }

func (c *crowd) run(t *testing.T, name string, test func(*testing.T)) {
	c.room <- struct{}{}
	c.Go(func() {
		defer func() { <-c.room }()
		t.Run(name, test)
	})
}
