package cl

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// Program is code for all of a context's devices. Closing it closes its kernels.
type Program struct {
	resource
	fromSource bool
}

// Build is NewProgram and then [Program.Build].
func (c *Context) Build(source string, options ...string) (*Program, error) {
	p, err := c.NewProgram(source)
	if err != nil {
		return nil, err
	}
	if err := p.Build(options...); err != nil {
		_ = p.Close() // the build's error matters more
		return nil, err
	}
	return p, nil
}

// NewProgram makes a program from OpenCL C.
func (c *Context) NewProgram(source string) (*Program, error) {
	p, err := c.newProgram(opencl.CreateProgramWithSource, func(call *call, context uintptr) uintptr {
		return call.make(context, 1, call.sizes(int(call.text(source))), 0)
	})
	if err == nil {
		p.fromSource = true
	}
	return p, err
}

// NewProgramFromIL makes a program from SPIR-V.
func (c *Context) NewProgramFromIL(il []byte) (*Program, error) {
	return c.newProgram(opencl.CreateProgramWithIL, func(call *call, context uintptr) uintptr {
		return call.make(context, pin(&call.pinner, il), uintptr(len(il)))
	})
}

// NewProgramFromBinaries makes a program from what [Program.Binaries] gave, one for each of the context's devices.
func (c *Context) NewProgramFromBinaries(binaries [][]byte) (*Program, error) {
	return c.newProgram(opencl.CreateProgramWithBinary, func(call *call, context uintptr) uintptr {
		if len(binaries) != len(c.devices) {
			_ = call.fail(invalid("there are %d binaries for %d devices", len(binaries), len(c.devices)))
		}
		count, devices := useAll(call, c.devices)
		sizes, addresses := call.room(len(binaries)), call.room(len(binaries))
		for i, binary := range binaries {
			sizes[i], addresses[i] = uintptr(len(binary)), pin(&call.pinner, binary)
		}
		return call.make(context, count, devices, foreign.Address(sizes), foreign.Address(addresses), 0)
	})
}

// Link makes a program that is ready to run from some that were compiled.
func (c *Context) Link(programs []*Program, options ...string) (*Program, error) {
	return c.newProgram(opencl.LinkProgram, func(call *call, context uintptr) uintptr {
		count, inputs := useAll(call, programs)
		if call.err != nil {
			return 0
		}
		vendor, status := call.platform.Create(call.function, context, 0, 0, call.text(strings.Join(options, " ")), count, inputs, 0, 0)
		// A driver may give a program with the error, only to hold the log.
		if call.check(status) != nil && vendor != 0 {
			call.addLog(vendor)
			_ = call.platform.Call(opencl.ReleaseProgram, vendor)
		}
		return vendor
	})
}

func (c *Context) newProgram(function opencl.Function, create func(call *call, context uintptr) uintptr) (*Program, error) {
	defer guardSignals()()
	call := begin(function)
	defer call.end()
	context := call.use(c.base())
	if call.err != nil {
		return nil, call.err
	}
	p := new(Program)
	return result(p, p.open(call, call.adopt(create(call, context), registry.Spec{Kind: registry.Program}), &node{}, c.base()))
}

// Build compiles and links the program. If that fails, the error is an [*Error] with the log.
func (p *Program) Build(options ...string) error {
	defer guardSignals()()
	c := begin(opencl.BuildProgram)
	defer c.end()
	vendor := c.use(p.base())
	if vendor != 0 && c.do(vendor, 0, 0, p.options(c, options), 0, 0) != nil {
		c.addLog(vendor)
	}
	return c.err
}

// Compile prepares the program for [Context.Link]. Headers are programs from source, by the name that includes them.
func (p *Program) Compile(headers map[string]*Program, options ...string) error {
	defer guardSignals()()
	c := begin(opencl.CompileProgram)
	defer c.end()
	vendor := c.use(p.base())
	var programs []*Program
	var names []uintptr
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		programs, names = append(programs, headers[name]), append(names, c.text(name))
	}
	count, list := useAll(c, programs)
	if c.err == nil && c.do(vendor, 0, 0, p.options(c, options), count, list, pin(&c.pinner, names), 0, 0) != nil {
		c.addLog(vendor)
	}
	return c.err
}

// options asks for the kernels' parameters to be described, so that a launch can check its arguments.
func (p *Program) options(c *call, options []string) uintptr {
	if p.fromSource {
		options = append(slices.Clip(options), "-cl-kernel-arg-info")
	}
	return c.text(strings.Join(options, " "))
}

func (c *call) addLog(program uintptr) {
	if failure, ok := errors.AsType[*Error](c.err); ok {
		failure.Log = c.buildLog(program)
	}
}

func (c *call) buildLog(program uintptr) string {
	var logs []string
	devices, _ := loader.Values[uintptr](c.platform, opencl.GetProgramInfo, opencl.ProgramDevices, program)
	for _, device := range devices {
		log, _ := c.platform.Text(opencl.GetProgramBuildInfo, opencl.ProgramBuildLog, program, device)
		if log = strings.TrimSpace(log); log != "" && !slices.Contains(logs, log) {
			logs = append(logs, log)
		}
	}
	return strings.Join(logs, "\n")
}

// Log gives what the compiler said at the last build, such as its warnings.
func (p *Program) Log() (string, error) {
	c := begin(opencl.GetProgramBuildInfo)
	defer c.end()
	if vendor := c.use(p.base()); c.err == nil {
		return c.buildLog(vendor), nil
	}
	return "", c.err
}

// Binaries gives the built program for each device.
func (p *Program) Binaries() ([][]byte, error) {
	defer guardSignals()()
	sizes, err := ask[uintptr](p.base(), opencl.GetProgramInfo, opencl.ProgramBinarySizes)
	if err != nil {
		return nil, err
	}
	c := begin(opencl.GetProgramInfo)
	defer c.end()
	binaries, addresses := make([][]byte, len(sizes)), c.room(len(sizes))
	for i, size := range sizes {
		binaries[i] = make([]byte, size)
		addresses[i] = pin(&c.pinner, binaries[i])
	}
	return binaries, c.do(c.use(p.base()), uintptr(opencl.ProgramBinaries), sizeOf[uintptr](len(sizes)), foreign.Address(addresses), 0)
}
