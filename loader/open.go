package loader

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
)

// icd2Tag, in two slots of a table, says that the functions must be asked for by name.
const icd2Tag = 0x4F50454E434C3331

// OpenAll opens vendors in order. It leaves out the proxy itself and a library that it has met already, and gives an
// error for each broken vendor.
func OpenAll(sources []Source) (platforms []*Platform, broken []error) {
	seen := map[library]bool{}
	for _, source := range sources {
		found, err := open(source, seen)
		if err != nil {
			broken = append(broken, fmt.Errorf("skipping %s: %w", source.File, err))
		}
		platforms = append(platforms, found...)
	}
	return platforms, broken
}

func open(source Source, seen map[library]bool) ([]*Platform, error) {
	if source.Err != nil {
		return nil, source.Err
	}
	lib, err := openLibrary(source.Library)
	if err != nil && strings.Contains(err.Error(), "wrong ELF class") { // it is there for 32-bit programs
		return nil, nil
	}
	if err != nil || seen[lib] || lib.symbol("oclproxy_edge") != 0 {
		return nil, err
	}
	seen[lib] = true
	ids, err := lib.platformIDs()
	if err != nil {
		return nil, err
	}
	var platforms []*Platform
	for _, id := range ids {
		if id == 0 {
			continue
		}
		p := &Platform{ID: id, Library: source.Library, library: lib}
		if err := p.readTable(); err != nil {
			return nil, err
		}
		platforms = append(platforms, p)
	}
	return platforms, nil
}

// extension is the vendor's clGetExtensionFunctionAddress.
func (l library) extension(name string) uintptr {
	return callWithName(l.symbol(opencl.GetExtensionFunctionAddress.String()), name)
}

func (l library) loaderFunction(name string) uintptr {
	if address := l.extension(name); address != 0 {
		return address
	}
	return l.symbol(name)
}

func (l library) platformIDs() ([]uintptr, error) {
	if l.symbol(opencl.GetExtensionFunctionAddress.String()) == 0 {
		return nil, errors.New("it is not an OpenCL driver: it has no clGetExtensionFunctionAddress")
	}
	const name = "clIcdGetPlatformIDsKHR"
	list := l.loaderFunction(name)
	if list == 0 {
		return nil, errors.New("it is not an OpenCL driver: it has no " + name)
	}
	ids, status := listOf(list)
	// A driver without its hardware has no platform, and that is no fault.
	if status != opencl.Success && status != opencl.PlatformNotFound {
		return nil, fmt.Errorf("%s: %w", name, status)
	}
	return ids, nil
}

// listOf calls a clGet...IDs function twice, first for the count. The subject is its arguments before the room.
func listOf(list uintptr, subject ...uintptr) ([]uintptr, opencl.Status) {
	if list == 0 {
		return nil, opencl.InvalidOperation
	}
	var status opencl.Status
	ask := func(room, ids, count uintptr) {
		status = opencl.Status(Invoke(list, append(slices.Clip(subject), room, ids, count)...))
	}
	count := WithArray[uintptr](1, func(count uintptr) { ask(0, 0, count) })[0]
	if status != opencl.Success || count == 0 {
		return nil, status
	}
	ids := WithArray[uintptr](count, func(ids uintptr) { ask(count, ids, 0) })
	if status != opencl.Success {
		return nil, status
	}
	return ids, status
}

func (p *Platform) readTable() error {
	table := *foreign.At[uintptr](p.ID)
	if table == 0 {
		return errors.New("its platform has no dispatch table")
	}
	slots := foreign.Slice[uintptr](table, opencl.DispatchSlots)
	if uint64(slots[opencl.GetPlatformIDs]) == icd2Tag {
		return p.askForTable(slots)
	}
	p.table[opencl.GetPlatformInfo] = p.repair(opencl.GetPlatformInfo, slots[opencl.GetPlatformInfo])
	version, status := p.Text(opencl.GetPlatformInfo, opencl.PlatformVersion, p.ID)
	if status != opencl.Success {
		return status.Err(opencl.GetPlatformInfo)
	}
	for f := range tableLength(version) {
		p.table[f] = p.repair(f, slots[f])
	}
	return nil
}

// tableLength gives how many slots a platform must have. A table has no length of its own, and may end there.
func tableLength(platformVersion string) opencl.Function {
	var major, minor int
	_, _ = fmt.Sscanf(platformVersion, "OpenCL %d.%d", &major, &minor) // anything else counts as 1.0
	switch version := 10*major + minor; {
	case version >= 31:
		return opencl.DispatchSlots
	case version >= 30:
		return opencl.GetKernelSuggestedLocalWorkSize
	case version >= 22:
		return opencl.CreateBufferWithProperties
	case version >= 21:
		return opencl.SetProgramReleaseCallback
	case version >= 20:
		return opencl.CloneKernel
	case version >= 12:
		return opencl.CreateCommandQueueWithProperties
	case version >= 11:
		return opencl.CreateSubDevices
	default:
		return opencl.SetEventCallback
	}
}

// repair mends a slot that the dynamic linker bound to the OpenCL loader's function of the same name, which would
// dispatch back to the slot for ever. Oclgrind has these.
func (p *Platform) repair(f opencl.Function, slot uintptr) uintptr {
	if slot == 0 || slot != globalSymbol(f.String()) {
		return slot
	}
	return p.library.symbol(f.String())
}

func (p *Platform) askForTable(slots []uintptr) error {
	ask := p.library.loaderFunction("clIcdGetFunctionAddressForPlatformKHR")
	setData := p.library.loaderFunction("clIcdSetPlatformDispatchDataKHR")
	if uint64(slots[opencl.UnloadCompiler]) != icd2Tag || ask == 0 || setData == 0 {
		return errors.New("it is tagged as ICD 2.0 but lacks part of that interface")
	}
	for f := range opencl.Function(opencl.DispatchSlots) {
		p.table[f] = callWithName(ask, f.String(), p.ID)
	}
	// The data belongs to whichever loader came first. The proxy never reads it.
	if foreign.Slice[uintptr](p.ID, 2)[1] == 0 {
		Invoke(setData, p.ID, uintptr(unsafe.Pointer(&p.table)))
	}
	return nil
}

// Platforms gives the platforms in the order in which the program's loader lists them.
func (h Host) Platforms() []uintptr {
	lib, err := openLibrary(string(h))
	if err != nil {
		return nil
	}
	defer lib.close()
	ids, _ := listOf(lib.symbol(opencl.GetPlatformIDs.String()))
	return ids
}

// Load loads the loader for good, and none of its vendors.
func (h Host) Load() error {
	_, err := openLibrary(string(h))
	return err
}

// Open loads the loader for good, and gives its platforms as a program would call them: through the loader.
func (h Host) Open() (platforms []*Platform, _ error) {
	lib, err := openLibrary(string(h))
	if err != nil {
		return nil, err
	}
	for _, id := range h.Platforms() {
		p := &Platform{ID: id, Library: string(h), library: lib}
		for f := range opencl.Function(opencl.DispatchSlots) {
			p.table[f] = lib.symbol(f.String())
		}
		platforms = append(platforms, p)
	}
	return platforms, nil
}
