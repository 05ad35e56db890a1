package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/estate"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

var constants = []struct {
	name  string
	value any
}{
	{"MAX_FUNCTIONS", api.MaxFunctions}, {"MAX_RUNTIMES", api.MaxRuntimes},
	{"DISPATCH_SLOTS", dispatchSlots()}, {"QUICKLY_DONE", api.QuicklyDone}, {"MAX_LOADERS", api.MaxLoaders}, {"EVERY_LOADER", api.EveryLoader},
	{"MAX_FRAMES", api.MaxFrames}, {"HIDDEN_CONSTRUCTORS", api.HiddenConstructors}, {"MARK_CAPACITY", registry.MarkCapacity},

	{"GATE_OPEN", api.GateOpen}, {"GATE_TERMINATING", api.GateTerminating}, {"GATE_FORKED", api.GateForked},

	{"STAGE_START", api.StageStart}, {"STAGE_JOIN", api.StageJoin}, {"STAGE_VENDORS", api.StageVendors}, {"STAGE_LAYER", api.StageLayer},
	{"STAGE_BEFORE", api.StageBefore}, {"STAGE_RESUME", api.StageResume}, {"STAGE_AFTER", api.StageAfter},
	{"STAGE_SWEEP", api.StageSweep}, {"STAGE_CALLBACK", api.StageCallback}, {"STAGE_UNLOAD", api.StageUnload},
	{"STAGE_EXIT_HEARD", api.StageExitHeard}, {"STAGE_EXIT", api.StageExit}, {"STAGE_EXITED", api.StageExited},

	{"NEXT_RETURN", api.NextReturn}, {"NEXT_CALL", api.NextCall}, {"NEXT_TRACE", api.NextTrace},

	{"ARGUMENT_KINDS", registry.Arguments}, {"MEMORY_KINDS", registry.Memory}, {"SAMPLER_KINDS", registry.Sampler.Set()},
	{"ARGUMENT_UNKNOWN", registry.ArgumentUnknown},
	{"ARGUMENT_SCALAR", registry.ArgumentScalar},
	{"QUEUE_IDLE", registry.QueueIdle}, {"QUEUE_BUSY", registry.QueueBusy}, {"KIND_QUEUE", registry.Queue},
	{"QUEUE_OUT_OF_ORDER", opencl.QueueOutOfOrder},

	{"ENTRY_OBJECTS", estate.Objects}, {"ENTRY_LABEL", estate.Label}, {"ENTRY_HISTORY", estate.History},
	{"ENTRY_SHAPES", estate.Shapes}, {"ENTRY_RECLAIMED", estate.Reclaimed}, {"ENTRY_ACCOUNT", estate.Account},
	{"ENTRY_RETAIN", estate.Retain}, {"ENTRY_RELEASE", estate.Release},
	{"COUNTING_SIZE", reflect.TypeFor[registry.Counting]().Size()}, {"SHAPE_SIZE", registry.ShapeSize},

	{"INVALID_OPERATION", opencl.InvalidOperation}, {"PLATFORM_NOT_FOUND", opencl.PlatformNotFound},
	{"GET_PLATFORM_IDS", opencl.GetPlatformIDs}, {"GET_PLATFORM_INFO", opencl.GetPlatformInfo},
	{"GET_EXTENSION_FUNCTION_ADDRESS", opencl.GetExtensionFunctionAddress},
}

// layout gives the C view of the constants and structs that Go lays out.
func layout() []byte {
	var s source
	s.line("#pragma once\n#include <stdint.h>\n\ntypedef uintptr_t word;\n\nenum {")
	for _, c := range constants {
		s.line("    %s = %d,", c.name, c.value)
	}
	s.line("};\n\n// The start of a string or a slice.\nstruct span {\n    word data, length;\n};")
	structs := structWriter{out: &s}
	for _, t := range []reflect.Type{
		reflect.TypeFor[registry.Registry](), reflect.TypeFor[api.Call](), reflect.TypeFor[api.Edge](),
		reflect.TypeFor[registry.Remnant](), reflect.TypeFor[estate.Heading](),
	} {
		structs.write(t)
	}
	return s.Bytes()
}

// structWriter writes each struct's tagged fields, with padding for the rest, after the structs that they name.
type structWriter struct {
	out *source
	met []reflect.Type
}

func (w *structWriter) write(t reflect.Type) {
	if slices.Contains(w.met, t) {
		return
	}
	w.met = append(w.met, t)
	var s source
	defer func() { w.out.Write(s.Bytes()) }()
	s.line("\nstruct %s {", strings.ToLower(t.Name()))
	var end uintptr
	for _, field := range reflect.VisibleFields(t) {
		name := field.Tag.Get("edge")
		if name == "" {
			continue
		}
		offset := field.Offset
		if len(field.Index) > 1 {
			offset += t.Field(field.Index[0]).Offset
		}
		if offset > end {
			s.line("    char go_only_%d[%d];", end, offset-end)
		}
		s.line("    %s;", w.declare(field.Type, name))
		if end = offset + field.Type.Size(); field.Type.Kind() == reflect.Slice {
			end = offset + reflect.TypeFor[string]().Size()
		}
	}
	s.line("};")
}

func (w *structWriter) declare(t reflect.Type, name string) string {
	switch {
	case t.Name() == "ref":
		return w.declare(reflect.TypeFor[*registry.Object](), name)
	case strings.HasPrefix(t.Name(), "Pointer["): // its first field is a [0]*T
		return w.declare(t.Field(0).Type.Elem(), name)
	case t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Array:
		return w.declare(t.Elem().Elem(), "*"+name)
	case t.Kind() == reflect.Pointer:
		return w.declare(t.Elem(), "*"+name)
	case t.Kind() == reflect.Array:
		return w.declare(t.Elem(), fmt.Sprintf("%s[%d]", name, t.Len()))
	case t.Kind() == reflect.String || t.Kind() == reflect.Slice:
		return "struct span " + name
	case t.Kind() == reflect.Uintptr || t.Name() == "Uintptr":
		return "word " + name
	case t.Kind() == reflect.Struct && t.PkgPath() != "sync/atomic":
		w.write(t)
		return fmt.Sprintf("struct %s %s", strings.ToLower(t.Name()), name)
	default:
		return fmt.Sprintf("uint%d_t %s", 8*t.Size(), name)
	}
}
