// Package runtimes_test runs real programs on real OpenCL runtimes, with and without the proxy.
package runtimes_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func wantSame[T any](t *testing.T, bare, proxied T) {
	t.Helper()
	if diff := cmp.Diff(bare, proxied); diff != "" {
		t.Errorf("the proxy made a difference (-bare +proxied):\n%s", diff)
	}
}

func wantQuietProxy(t *testing.T, result rig.Result) {
	t.Helper()
	if log := result.Log(); len(log) > 0 {
		t.Errorf("the proxy spoke to a correct program: %q", log)
	}
}
