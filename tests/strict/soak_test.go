//go:build soak && !wine

package strict_test

import "testing"

func TestMemoryIsBoundedOverTenMillionPairs(t *testing.T) { expectBoundedMemory(t, 10_000_000) }
