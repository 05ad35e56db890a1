// Blockable edits a built core so that Go's threads keep SIGCHLD and SIGPROF blocked. Usage: blockable LIBRARY
//
// Go unblocks both on every thread that it starts, whatever mask it inherits. Such a thread would take the signal from
// a host that reads it with sigwait or signalfd. The table that says so is read before any of the core's code runs,
// and Go has no setting for it.
package main

import (
	"debug/elf"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"syscall"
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
		log.Fatal("usage: blockable LIBRARY")
	}
	if err := edit(os.Args[1]); err != nil {
		log.Fatalf("blockable: %s: %v", os.Args[1], err)
	}
}

func edit(path string) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	offset, err := findTable(file)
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
func findTable(file *os.File) (int64, error) {
	library, err := elf.NewFile(file)
	if err != nil {
		return 0, err
	}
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
