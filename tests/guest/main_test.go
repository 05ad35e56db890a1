// Package guest_test tests that the proxy does not disturb the process that it lives in.
package guest_test

import (
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
