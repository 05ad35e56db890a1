package linker

import (
	"debug/elf"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/internal/foreign"
)

// Pinned is a module whose memory can be read and changed.
type Pinned struct{ Module }

func (p Pinned) segment(kind elf.ProgType) (start, end uintptr) {
	for _, s := range p.segments {
		if elf.ProgType(s.Type) == kind {
			return p.Base + uintptr(s.Vaddr), p.Base + uintptr(s.Vaddr+s.Memsz)
		}
	}
	return 0, 0
}

// entries gives the values of the dynamic section's entries with a tag, in place.
func (p Pinned) entries(tag elf.DynTag) (values []*uintptr) {
	start, end := p.segment(elf.PT_DYNAMIC)
	section := foreign.Slice[[2]uintptr](start, int((end-start)/(2*wordSize)))
	for i := 0; i < len(section) && elf.DynTag(section[i][0]) != elf.DT_NULL; i++ {
		if elf.DynTag(section[i][0]) == tag {
			values = append(values, &section[i][1])
		}
	}
	return values
}

func (p Pinned) value(tag elf.DynTag) uintptr {
	if values := p.entries(tag); len(values) > 0 {
		return *values[0]
	}
	return 0
}

// address allows for glibc adding the base to some entries and not to others.
func (p Pinned) address(tag elf.DynTag) uintptr {
	value := p.value(tag)
	if value != 0 && value < p.Base {
		value += p.Base
	}
	return value
}

// Needed gives the names of the modules that this one links to.
func (p Pinned) Needed() (names []string) {
	for _, offset := range p.entries(elf.DT_NEEDED) {
		names = append(names, foreign.String(p.address(elf.DT_STRTAB)+*offset))
	}
	return names
}

// Resolve finds the loaded module for one of those names.
func Resolve(modules []Module, name string) (Module, bool) {
	id, unpin, found := open(name)
	if !found {
		return Module{}, false
	}
	defer unpin()
	if i := slices.IndexFunc(modules, func(m Module) bool { return m.ID == id }); i >= 0 {
		return modules[i], true
	}
	return Module{}, false
}

// importRelocations has the kinds of relocation that put a function's address in the GOT.
var importRelocations = map[string][]uint32{
	"amd64": {uint32(elf.R_X86_64_JMP_SLOT), uint32(elf.R_X86_64_GLOB_DAT)},
	"arm64": {uint32(elf.R_AARCH64_JUMP_SLOT), uint32(elf.R_AARCH64_GLOB_DAT)},
}[runtime.GOARCH]

// Rebind sends the module's calls of an imported function to another address.
func (p Pinned) Rebind(function string, to uintptr) {
	relocations := func(start, size elf.DynTag) []elf.Rela64 {
		return foreign.Slice[elf.Rela64](p.address(start), int(p.value(size)/unsafe.Sizeof(elf.Rela64{})))
	}
	general := relocations(elf.DT_RELA, elf.DT_RELASZ)
	// The relative ones come first, and LLVM has hundreds of thousands.
	general = general[min(len(general), int(p.value(elf.DT_RELACOUNT))):]
	symbols, names := p.address(elf.DT_SYMTAB), p.address(elf.DT_STRTAB)
	for _, table := range [][]elf.Rela64{general, relocations(elf.DT_JMPREL, elf.DT_PLTRELSZ)} {
		for _, r := range table {
			if !slices.Contains(importRelocations, elf.R_TYPE64(r.Info)) {
				continue
			}
			symbol := foreign.At[elf.Sym64](symbols + uintptr(elf.R_SYM64(r.Info))*elf.Sym64Size)
			if elf.SectionIndex(symbol.Shndx) == elf.SHN_UNDEF && foreign.String(names+uintptr(symbol.Name)) == function {
				p.write(foreign.At[uintptr](p.Base+uintptr(r.Off)), to)
			}
		}
	}
}

// TakeDestructors stops the linker from running the module's ELF destructors, and gives them last to run first.
// It stops the constructors too, which a dlopen during exit would run again.
func (p Pinned) TakeDestructors() []uintptr {
	size := p.value(elf.DT_FINI_ARRAYSZ)
	destructors := slices.Clone(foreign.Slice[uintptr](p.address(elf.DT_FINI_ARRAY), int(size/wordSize)))
	for _, size := range slices.Concat(p.entries(elf.DT_FINI_ARRAYSZ), p.entries(elf.DT_INIT_ARRAYSZ)) {
		if !p.write(size, 0) {
			return nil
		}
	}
	return destructors
}

var writing sync.Mutex // keeps one writer from closing a page that another has opened

// write changes a word that the linker may have made read-only, and reports whether it could.
func (p Pinned) write(word *uintptr, value uintptr) bool {
	writing.Lock()
	defer writing.Unlock()
	pageMask := uintptr(os.Getpagesize() - 1)
	address := uintptr(unsafe.Pointer(word))
	if start, end := p.segment(elf.PT_GNU_RELRO); address >= start&^pageMask && address < end&^pageMask {
		page := foreign.Slice[byte](address&^pageMask, os.Getpagesize())
		if unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE) != nil {
			return false
		}
		defer func() { _ = unix.Mprotect(page, unix.PROT_READ) }() // at worst it stays writable
	} else if !p.writable(address) {
		return false
	}
	atomic.StoreUintptr(word, value)
	return true
}

func (p Pinned) writable(address uintptr) bool {
	return slices.ContainsFunc(p.Data(), func(words []uintptr) bool {
		return address-foreign.Address(words) < uintptr(len(words))*wordSize
	})
}
