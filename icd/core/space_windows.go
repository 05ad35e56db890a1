package main

import (
	"errors"
	"fmt"

	"golang.org/x/sys/windows"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/registry"
)

// handleSpace is the memory that handles point to: one tile of dispatch pointers, mapped side by side. Reserved memory
// cannot be mapped over, so all of it is mapped at the start, and the tile is filled as the first handles reach it.
type handleSpace struct {
	dispatch uintptr
	base     registry.Handle
	filled   int     // words of the tile
	trimmed  uintptr // the stretch that the newest handles were in at the last trim
}

const (
	spaceSize = registry.DefaultRange * registry.HandleStride
	tileSize  = 4 << 20
	// Pages count as resident wherever they are mapped, so they are dropped each time the handles move this far.
	trimStretch = 512 << 10
)

var mapViewAt = windows.NewLazySystemDLL("kernel32.dll").NewProc("MapViewOfFileEx")

func (s *handleSpace) reserve() error {
	tile, err := windows.CreateFileMapping(windows.InvalidHandle, nil, windows.PAGE_READWRITE, 0, tileSize, nil)
	if err != nil {
		return fmt.Errorf("making memory for handles: %w", err)
	}
	defer func() { _ = windows.CloseHandle(tile) }()
	// Another thread can take part of the room before it is all mapped.
	const tries = 16
	for range tries {
		if err = s.mapTiles(tile); err == nil {
			return nil
		}
	}
	return fmt.Errorf("reserving address space for handles: %w", err)
}

func (s *handleSpace) mapTiles(tile windows.Handle) error {
	// Others take the lowest room, so the highest is the least contested.
	base, err := windows.VirtualAlloc(0, spaceSize, windows.MEM_RESERVE|windows.MEM_TOP_DOWN, windows.PAGE_NOACCESS)
	if err != nil {
		return err
	}
	if err := windows.VirtualFree(base, 0, windows.MEM_RELEASE); err != nil {
		return err
	}
	access := uintptr(windows.FILE_MAP_WRITE)
	for at := base; at < base+spaceSize; at, access = at+tileSize, windows.FILE_MAP_READ {
		if view, _, err := mapViewAt.Call(uintptr(tile), access, 0, 0, tileSize, at); view == 0 {
			for ; at > base; at -= tileSize {
				err = errors.Join(err, windows.UnmapViewOfFile(at-tileSize))
			}
			return err
		}
	}
	s.base = registry.Handle(base)
	return nil
}

func (s *handleSpace) options() registry.Options {
	return registry.Options{Base: s.base, MaxRange: registry.DefaultRange, Reach: s.reach}
}

func (s *handleSpace) reach(h registry.Handle) error {
	offset := uintptr(h - s.base)
	words := foreign.Slice[uintptr](uintptr(s.base), int(min(offset+wordSize, tileSize)/wordSize))
	for ; s.filled < len(words); s.filled++ {
		words[s.filled] = s.dispatch
	}
	if stretch := offset / trimStretch; stretch != s.trimmed {
		// Unlocking pages that are not locked takes them out of the working set, and is reported as an error.
		_ = windows.VirtualUnlock(uintptr(s.base)+s.trimmed*trimStretch, trimStretch)
		s.trimmed = stretch
	}
	return nil
}
