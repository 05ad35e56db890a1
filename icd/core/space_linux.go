package main

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/internal/files"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/registry"
)

// handleSpace is the memory that handles point to. The OpenCL loader reads a handle's first word before the proxy
// runs, so every word holds the dispatch table's address, for dead handles too. One small tile is mapped many times.
type handleSpace struct {
	dispatch uintptr
	base     registry.Handle
	serials  uint64
	mapped   uintptr // bytes from base
	trimmed  uintptr // the stretch that the newest handles were in at the last trim
}

const (
	leastTile = 64 << 10
	mostTiles = 256 // for each doubling of the mapped range
	// Pages count as resident wherever they are mapped, so they are dropped each time the handles move this far.
	trimStretch = 512 << 10
)

func (s *handleSpace) reserve() error {
	s.serials = registry.LargestRange
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur != unix.RLIM_INFINITY {
		s.serials = registry.DefaultRange
	}
	base, err := unix.MmapPtr(-1, 0, nil, uintptr(s.serials*registry.HandleStride),
		unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return fmt.Errorf("reserving address space for handles: %w", err)
	}
	s.base = registry.Handle(base)
	_ = unix.Madvise(unsafe.Slice((*byte)(base), s.serials*registry.HandleStride), unix.MADV_DONTDUMP) // only advice
	return s.reach(s.base)
}

func (s *handleSpace) options() registry.Options {
	return registry.Options{Base: s.base, MaxRange: s.serials, Reach: s.reach}
}

func (s *handleSpace) reach(h registry.Handle) error {
	offset := uintptr(h - s.base)
	for offset >= s.mapped {
		if err := s.extend(max(s.mapped, leastTile)); err != nil {
			return fmt.Errorf("mapping handles: %w", err)
		}
	}
	if stretch := offset / trimStretch; stretch != s.trimmed {
		s.trimmed = stretch
		_ = unix.Madvise(foreign.Slice[byte](uintptr(s.base), int(s.mapped)), unix.MADV_DONTNEED) // only advice
	}
	return nil
}

// extend makes a new tile each time, because the host may close a descriptor that was kept.
func (s *handleSpace) extend(size uintptr) error {
	tile := make([]uintptr, max(size/mostTiles, leastTile)/registry.HandleStride)
	for i := range tile {
		tile[i] = s.dispatch
	}
	bytes := foreign.Bytes(tile)
	file, err := unix.MemfdCreate("oclproxy-handles", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	var written int
	if files.Apart(func() { written, err = unix.Write(file, bytes) }); written != len(bytes) {
		return fmt.Errorf("wrote %d of %d bytes: %w", written, len(bytes), err)
	}
	start := uintptr(s.base) + s.mapped
	for at := start; at < start+size; at += uintptr(len(bytes)) {
		place := unsafe.Pointer(foreign.At[byte](at))
		if _, err := unix.MmapPtr(file, 0, place, uintptr(len(bytes)), unix.PROT_READ, unix.MAP_SHARED|unix.MAP_FIXED); err != nil {
			return err
		}
	}
	_ = unix.Madvise(foreign.Slice[byte](start, int(size)), unix.MADV_DONTDUMP) // only advice
	s.mapped += size
	return nil
}
