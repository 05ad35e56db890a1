// Tame makes two edits to a built core, for which Go has no settings. Usage: tame LIBRARY
//
// Go starts when its library loads, and takes GOMEMLIMIT and the like from the host's first environment. Tame hides the
// constructors from the dynamic linker, so that the edge can run them with an environment of its own.
//
// Go unblocks SIGCHLD and SIGPROF on every thread that it starts, which would take them from a host that uses sigwait
// or signalfd. Tame changes the table that says so.
package main

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"syscall"

	"oclproxy.example/oclproxy/icd/api"
)

// From runtime/signal_unix.go and runtime2.go: each entry is 32 bits of flags and a string.
const (
	tableSymbol = "runtime.sigtable"
	tableLength = 65
	entrySize   = 24
	flagNotify  = 1 << 0
	flagPanic   = 1 << 3
	flagUnblock = 1 << 7
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: tame LIBRARY")
	}
	if err := edit(os.Args[1]); err != nil {
		log.Fatalf("tame: %s: %v", os.Args[1], err)
	}
}

func edit(path string) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	library, err := elf.NewFile(file)
	if err != nil {
		return err
	}
	return errors.Join(hideConstructors(file, library), keepSignalsBlocked(file, library))
}

func hideConstructors(file *os.File, library *elf.File) error {
	section := library.SectionByType(elf.SHT_DYNAMIC)
	entries := make([]elf.Dyn64, section.Size/section.Entsize)
	if err := binary.Read(section.Open(), library.ByteOrder, entries); err != nil {
		return err
	}
	i := slices.IndexFunc(entries, func(e elf.Dyn64) bool { return e.Tag == int64(elf.DT_INIT_ARRAY) })
	if i < 0 { // done already
		return nil
	}
	place := io.NewOffsetWriter(file, int64(section.Offset+uint64(i)*section.Entsize))
	return binary.Write(place, library.ByteOrder, int64(api.HiddenConstructors))
}

func keepSignalsBlocked(file *os.File, library *elf.File) error {
	offset, err := findTable(library)
	if err != nil {
		return err
	}
	var table [tableLength * entrySize]byte
	if _, err := file.ReadAt(table[:], offset); err != nil {
		return err
	}
	if table[syscall.SIGSEGV*entrySize] != flagPanic|flagUnblock {
		return fmt.Errorf("this version of Go has changed the flags in %s", tableSymbol)
	}
	for _, signal := range []int64{int64(syscall.SIGCHLD), int64(syscall.SIGPROF)} {
		if flags := table[signal*entrySize]; flags == flagNotify|flagUnblock {
			if _, err := file.WriteAt([]byte{flagNotify}, offset+signal*entrySize); err != nil {
				return err
			}
		} else if flags != flagNotify {
			return fmt.Errorf("this version of Go has changed the flags of signal %d", signal)
		}
	}
	return nil
}

// findTable gives the table's offset in the file.
func findTable(library *elf.File) (int64, error) {
	symbols, err := library.Symbols()
	if err != nil {
		return 0, err
	}
	i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == tableSymbol && s.Size == tableLength*entrySize })
	if i < 0 {
		return 0, fmt.Errorf("this version of Go has no %s of the size expected", tableSymbol)
	}
	section := library.Sections[symbols[i].Section]
	return int64(section.Offset + symbols[i].Value - section.Addr), nil
}
