package cl

import (
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

type argClass uint8

const (
	unknownArg argClass = iota
	valueArg
	localArg
	objectArg
	addressArg
	samplerArg
)

// Arg is an argument of a launch. It comes from [Value], [Local], or the Arg method of a buffer, image, sampler or SVM.
type Arg struct {
	class  argClass
	object *resource
	size   uintptr
	small  [2]uint64
	large  []byte
	err    error
}

// Value passes a number, a vector (as an array) or a struct. It allocates only if that is over 16 bytes.
func Value[T Element](value T) Arg {
	arg := Arg{class: valueArg, size: unsafe.Sizeof(value), err: checkElement[T]()}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&value)), arg.size)
	if copy(foreign.Bytes(arg.small[:]), bytes) < len(bytes) {
		arg.large = append([]byte(nil), bytes...)
	}
	return arg
}

// Local reserves local memory for so many elements.
func Local[T Element](length int) Arg {
	arg := Arg{class: localArg, size: sizeOf[T](length), err: checkElement[T]()}
	if length <= 0 {
		arg.err = invalid("the length is %d", length)
	}
	return arg
}

// Kernel is a function of a program. Many goroutines can launch it at once.
type Kernel struct {
	resource
	name       string
	parameters []parameter

	mu sync.Mutex // makes setting the arguments and launching one step
}

// parameter is as much as the driver says.
type parameter struct {
	name  string
	class argClass
}

// Kernel finds a kernel of a built program.
func (p *Program) Kernel(name string) (*Kernel, error) {
	c := begin(opencl.CreateKernel)
	defer c.end()
	vendor := c.make(c.use(p.base()), c.text(name))
	o := c.adopt(vendor, registry.Spec{Kind: registry.Kernel})
	if o == nil {
		return nil, fmt.Errorf("kernel %q: %w", name, c.err)
	}
	k := &Kernel{name: name, parameters: make([]parameter, len(o.Notes().Arguments()))}
	for i := range k.parameters {
		k.parameters[i] = describeParameter(c.platform, vendor, uintptr(i))
	}
	return result(k, k.open(c, o, &node{}, p.base()))
}

func describeParameter(platform *loader.Platform, kernel, index uintptr) (p parameter) {
	const local, private = 0x119C, 0x119E
	space, status := loader.Value[uint32](platform, opencl.GetKernelArgInfo, opencl.KernelArgAddressSpace, kernel, index)
	if status != opencl.Success {
		return p
	}
	p.name, _ = platform.Text(opencl.GetKernelArgInfo, opencl.KernelArgName, kernel, index)
	switch typeName, _ := platform.Text(opencl.GetKernelArgInfo, opencl.KernelArgTypeName, kernel, index); {
	case typeName == "sampler_t":
		p.class = samplerArg
	case space == local:
		p.class = localArg
	case space != private:
		p.class = objectArg
	case typeName != "" && !strings.HasSuffix(typeName, "_t"): // not an image, nor a name that may stand for a sampler
		p.class = valueArg
	}
	return p
}

// Name gives the kernel's name.
func (k *Kernel) Name() string { return k.name }

// Parameters gives the names of the kernel's parameters. They are empty if the driver does not know them.
func (k *Kernel) Parameters() (names []string) {
	for _, p := range k.parameters {
		names = append(names, p.name)
	}
	return names
}

// WorkGroupSize gives the largest group that the kernel can have on a device.
func (k *Kernel) WorkGroupSize(d *Device) (int, error) { return k.askOn(d, opencl.KernelWorkGroupSize) }

// PreferredWorkGroupSizeMultiple gives the multiple of work-items that a device runs best.
func (k *Kernel) PreferredWorkGroupSizeMultiple(d *Device) (int, error) {
	return k.askOn(d, opencl.KernelPreferredMultiple)
}

func (k *Kernel) askOn(d *Device, name opencl.Query) (int, error) {
	return first(ask[int](k.base(), opencl.GetKernelWorkGroupInfo, name, func(c *call) uintptr { return c.use(d.base()) }))
}

// Grid is the work-items of a launch.
type Grid struct {
	dimensions            int
	global, local, offset [3]int
	hasLocal              bool
	mismatched            bool
}

// Items makes a grid of one to three dimensions. The driver chooses its groups.
func Items(sizes ...int) (g Grid) {
	g.dimensions = copy(g.global[:], sizes)
	g.mismatched = len(sizes) > len(g.global)
	return g
}

// InGroups sets the size of a work-group.
func (g Grid) InGroups(sizes ...int) Grid {
	copy(g.local[:], sizes)
	g.hasLocal, g.mismatched = true, g.mismatched || len(sizes) != g.dimensions
	return g
}

// From sets the first global id.
func (g Grid) From(offsets ...int) Grid {
	copy(g.offset[:], offsets)
	g.mismatched = g.mismatched || len(offsets) != g.dimensions
	return g
}

// Launch sets all of the kernel's arguments and enqueues it. It allocates nothing unless it has events or SVM.
func (k *Kernel) Launch(target Target, grid Grid, args ...Arg) error {
	c := beginCommand(opencl.EnqueueNDRangeKernel, target)
	defer c.end()
	if k == nil {
		return c.fail(errNil)
	}
	kernel := c.use(k.base())
	switch {
	case grid.mismatched || grid.dimensions == 0:
		return c.fail(fmt.Errorf("%w: a grid's sizes need the same one to three dimensions", ErrInvalidWorkDimension))
	case len(args) != len(k.parameters):
		return c.fail(fmt.Errorf("%w: %s takes %d arguments, not %d", ErrInvalidKernelArgs, k.name, len(k.parameters), len(args)))
	}
	offset, global, local := c.sizes(grid.offset[:]...), c.sizes(grid.global[:]...), uintptr(0)
	if grid.hasLocal {
		local = c.sizes(grid.local[:]...)
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	bytes, sharesMemory := c.room(len(Arg{}.small)), false
	for i := 0; i < len(args) && c.err == nil; i++ {
		k.set(c.call, kernel, i, &args[i], bytes)
		sharesMemory = sharesMemory || args[i].class == addressArg
	}
	if event := c.enqueue(sharesMemory, kernel, uintptr(grid.dimensions), offset, global, local); sharesMemory {
		return c.follow(noWait, event, c.keepAllocations())
	}
	return c.err
}

var argNames = [...]string{
	unknownArg: "nothing", valueArg: "a value", localArg: "local memory", objectArg: "memory", addressArg: "SVM", samplerArg: "a sampler",
}

func (k *Kernel) set(c *call, kernel uintptr, i int, arg *Arg, bytes []uintptr) {
	err, wanted := arg.err, k.parameters[i].class
	// A driver would take a number for a buffer, and crash.
	if fits := wanted == unknownArg || wanted == arg.class || wanted == objectArg && arg.class == addressArg; !fits {
		err = fmt.Errorf("%w: it takes %s, not %s", ErrInvalidArgValue, argNames[wanted], argNames[arg.class])
	}
	size, value := arg.size, foreign.Address(bytes)
	switch arg.class {
	case localArg:
		value = 0
	case objectArg, samplerArg, addressArg:
		size, bytes[0] = unsafe.Sizeof(value), c.use(arg.object)
	default:
		if copy(foreign.Bytes(bytes), foreign.Bytes(arg.small[:])); arg.large != nil {
			value = pin(&c.pinner, append([]byte(nil), arg.large...))
		}
	}
	status := opencl.Success
	switch {
	case err != nil || c.err != nil:
	case arg.class == addressArg:
		status = c.platform.Call(opencl.SetKernelArgSVMPointer, kernel, uintptr(i), bytes[0])
	default:
		status = c.platform.Call(opencl.SetKernelArg, kernel, uintptr(i), size, value)
	}
	if status != opencl.Success {
		err = status
	}
	if err != nil && c.err == nil {
		c.function = opencl.SetKernelArg
		_ = c.fail(fmt.Errorf("argument %d of %s: %w", i, k.name, err))
	}
}
