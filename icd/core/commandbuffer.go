package main

import (
	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// prepareRecording is for the functions that add a command. The command buffer holds what the call names, but not a
// kernel's arguments: those are checked each time it is enqueued.
func (f *frame) prepareRecording() {
	f.onSuccess(func() {
		buffer := f.first
		var command registry.Handle
		if place := foreign.At[registry.Vendor](f.arg(api.NewCommand)); place != nil {
			command = f.adoptListed(registry.Command, buffer, *place)
			*place = registry.Vendor(command)
		}
		for i, p := range f.fn.Params[1:] {
			h := registry.Handle(f.Args[1+i])
			if p.Kinds != 0 && h != 0 {
				buffer.Depend(proxy.Registry.Marked(h))
			}
			if p.Role == api.Launched && h != 0 {
				buffer.RecordLaunch(command, notedArguments(proxy.Registry.Marked(h)))
			}
		}
	})
}

func (f *frame) prepareReplay() *refusal {
	buffer := proxy.Registry.Marked(registry.Handle(f.Args[2]))
	if buffer == nil {
		return nil
	}
	return f.holdArguments(buffer.RecordedArguments(0))
}

func (f *frame) prepareRemap() *refusal {
	const count, originals, copies = 4, 5, 6
	f.onSuccess(func() {
		// This runs before the result is adopted, so it adopts the commands afterwards.
		f.after(func() {
			remapped := proxy.Registry.Marked(registry.Handle(f.Result))
			if remapped == nil {
				return
			}
			from := foreign.Slice[registry.Handle](f.Args[originals], f.count(count))
			to := foreign.Slice[registry.Vendor](f.Args[copies], len(from))
			for i, vendor := range to {
				command := f.adoptListed(registry.Command, remapped, vendor)
				remapped.RecordLaunch(command, f.first.RecordedArguments(from[i]))
				to[i] = registry.Vendor(command)
			}
		})
	})
	return nil
}

// dispatchConfig is a cl_mutable_dispatch_config_khr. Before version 0.9.2 it began with a chainLink.
type dispatchConfig struct {
	command       uintptr
	argumentCount uint32
	_             [3]uint32
	arguments     uintptr
	_             [5]uintptr
}

type dispatchArgument struct {
	index uint32
	size  uintptr
	bytes uintptr
}

type chainLink struct {
	kind uint32
	_    uintptr
}

type oldDispatchConfig struct {
	_ chainLink
	dispatchConfig
}

// oldBaseConfig is a cl_mutable_base_config_khr.
type oldBaseConfig struct {
	chainLink
	count   uint32
	configs uintptr
}

// copyStructs replaces the address of an array with that of a copy, and gives the copy.
func copyStructs[T any](f *frame, address *uintptr, count int) []T {
	original := foreign.Slice[T](*address, count)
	if original == nil {
		return nil
	}
	*address = foreign.Address(f.copyOf(*address, len(foreign.Bytes(original))/int(wordSize)))
	return foreign.Slice[T](*address, count)
}

func (f *frame) prepareUpdate() *refusal {
	const count, kinds, configs, dispatchKind = 1, 2, 3, 0
	addresses := copyStructs[uintptr](f, &f.Swapped[configs], f.count(count))
	for i, kind := range foreign.Slice[uint32](f.Args[kinds], len(addresses)) {
		if kind == dispatchKind && addresses[i] != 0 {
			if refused := f.swapConfig(&copyStructs[dispatchConfig](f, &addresses[i], 1)[0]); refused != nil {
				return refused
			}
		}
	}
	return nil
}

func (f *frame) prepareOldUpdate() *refusal {
	const baseKind = 0
	if base := foreign.At[oldBaseConfig](f.Args[1]); base == nil || base.kind != baseKind {
		return nil
	}
	base := &copyStructs[oldBaseConfig](f, &f.Swapped[1], 1)[0]
	configs := copyStructs[oldDispatchConfig](f, &base.configs, int(base.count))
	for i := range configs {
		if refused := f.swapConfig(&configs[i].dispatchConfig); refused != nil {
			return refused
		}
	}
	return nil
}

func (f *frame) swapConfig(config *dispatchConfig) *refusal {
	command, buffer := registry.Handle(config.command), f.first
	if refused := f.swap(&config.command, registry.Command.Set(), opencl.InvalidMutableCommand); refused != nil || command == 0 {
		return refused
	}
	recorded := buffer.RecordedArguments(command)
	arguments := copyStructs[dispatchArgument](f, &config.arguments, int(config.argumentCount))
	for i := range arguments {
		argument, previous := &arguments[i], registry.ArgumentUnknown
		if int(argument.index) < len(recorded) {
			previous = recorded[argument.index]
		}
		note, refused := f.swapArgument(&argument.bytes, argument.size, previous, func() argumentType { return argumentType{number: previous == registry.ArgumentScalar} })
		if refused != nil {
			return refused
		}
		f.onSuccess(func() { buffer.UpdateLaunch(command, int(argument.index), note) })
	}
	return nil
}
