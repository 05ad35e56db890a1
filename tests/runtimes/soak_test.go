//go:build soak

package runtimes_test

import (
	"testing"
	"time"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestAllOfClpeak(t *testing.T) {
	compareClpeak(t, rig.Setup{Runtimes: []rig.Runtime{rig.PoCL}, Timeout: time.Hour}, "--all-tests")
}
