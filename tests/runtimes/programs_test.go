//go:build soak

package runtimes_test

import (
	"strings"
	"testing"

	"oclproxy.example/oclproxy/tests/internal/rig"
)

// compareProgram is for a program that leaks nothing. The proof is text that it prints only if its kernels ran.
func compareProgram(t *testing.T, bare rig.Setup, proof, program string, args ...string) {
	want := bare.Succeed(t, program, args...)
	if !strings.Contains(want.Stdout, proof) {
		t.Fatalf("%s did not print %q\n%s", program, proof, want)
	}
	strict := "OCL_PROXY_STRICT=1"
	for name, setup := range map[string]rig.Setup{
		"proxied": bare.Proxied(),
		"strict":  bare.Proxied().With(strict),
		"layer":   bare.With("OPENCL_LAYERS="+rig.Product(t, "lib/liboclproxy.so"), strict),
	} {
		t.Run(name, func(t *testing.T) {
			got := setup.Succeed(t, program, args...)
			wantSame(t, want.Stdout, got.Stdout)
			wantQuietProxy(t, got)
		})
	}
}

func TestCLBlast(t *testing.T) {
	compareProgram(t, rig.On(rig.PoCL), "36 passed / 0 skipped / 0 failed", "clblast_test_xaxpy", "-q")
}

func TestHashcat(t *testing.T) {
	const md5OfABC = "900150983cd24fb0d6963f7d28e17f72"
	home := t.TempDir()
	bare := rig.On(rig.PoCL).With("HOME="+home, "XDG_CACHE_HOME="+home, "XDG_DATA_HOME="+home)
	compareProgram(t, bare, md5OfABC+":abc", "hashcat", "--hash-type=0", "--attack-mode=3", "--opencl-device-types=1",
		"--optimized-kernel-enable", "--force", "--quiet", "--potfile-disable", md5OfABC, "?l?l?l")
}
