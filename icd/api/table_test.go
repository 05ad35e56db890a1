package api_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// preprocess runs the installed Khronos headers through the C preprocessor. C_INCLUDE_PATH can name newer ones.
func preprocess(t *testing.T, flags ...string) string {
	t.Helper()
	cc := exec.Command(cmp.Or(os.Getenv("CC"), "cc"), append(flags, "-E", "-P", "-DCL_TARGET_OPENCL_VERSION=300", "-DCL_ENABLE_BETA_EXTENSIONS", "-")...)
	cc.Stdin = strings.NewReader("#include <CL/cl_icd.h>\n")
	cc.Stderr = os.Stderr
	text, err := cc.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type prototype struct {
	result string
	params []string
}

var (
	declaration = regexp.MustCompile(`extern\s+([\w\s*]+?)\s*\b(cl[A-Z]\w+)\s*\(([^;]*)\)\s*;`)
	attribute   = regexp.MustCompile(`__attribute__\s*\(\(\w+\)\)`)
	callback    = regexp.MustCompile(`\(\s*\*\s*(\w+)\s*\)\s*\([^)]*\)`)
)

func prototypes(t *testing.T) map[string]prototype {
	all := map[string]prototype{}
	for _, match := range declaration.FindAllStringSubmatch(attribute.ReplaceAllString(preprocess(t), ""), -1) {
		params := strings.Split(callback.ReplaceAllString(match[3], " function $1"), ",")
		if strings.TrimSpace(match[3]) == "void" {
			params = nil
		}
		all[match[2]] = prototype{strings.TrimSpace(match[1]), params}
	}
	return all
}

var handleTypes = map[string]registry.Kinds{
	"cl_platform_id": registry.Platform.Set(), "cl_device_id": registry.Devices, "cl_context": registry.Context.Set(),
	"cl_command_queue": registry.Queue.Set(), "cl_mem": registry.Memory, "cl_sampler": registry.Sampler.Set(),
	"cl_program": registry.Program.Set(), "cl_kernel": registry.Kernel.Set(), "cl_event": registry.Events,
	"cl_command_buffer_khr": registry.CommandBuffer.Set(), "cl_mutable_command_khr": registry.Command.Set(),
	"cl_semaphore_khr": registry.Semaphore.Set(),
}

// fits reports whether a role is right for a parameter as C declares it.
func fits(p api.Param, declared string) bool {
	words := strings.Fields(strings.NewReplacer("const ", "", "*", " ").Replace(declared))
	kinds, name, pointer := handleTypes[words[0]], words[len(words)-1], strings.Contains(declared, "*")
	switch {
	case kinds != 0 && !pointer:
		return (p.Role == api.Handle || p.Role == api.Launched) && p.Kinds == kinds
	case kinds != 0 && p.Role == api.List:
		return p.Kinds == kinds
	case kinds != 0:
		made := map[api.Role]registry.Kind{api.NewList: p.Makes, api.NewEvent: registry.Event, api.NewCommand: registry.Command}
		return !strings.Contains(declared, "const") && kinds.Has(made[p.Role])
	case name == "errcode_ret":
		return p.Role == api.Errcode
	case words[0] == "cl_image_desc":
		return p.Role == api.ImageDesc
	case words[0] == "cl_context_properties", words[0] == "cl_mem_properties", words[0] == "cl_semaphore_properties_khr":
		return p.Role == api.Properties
	case strings.HasPrefix(name, "blocking"):
		return p.Role == api.Blocking
	case strings.HasPrefix(name, "pfn_"):
		return p.Role == api.Callback
	}
	types := map[api.Role]string{
		api.Plain: words[0], api.Count: "cl_uint", api.Room: "cl_uint", api.Made: "cl_uint", api.Index: "cl_uint",
		api.MemFlags: "cl_mem_flags", api.Size: "size_t", api.HostPointer: "void", api.UserData: "void", api.Freed: "void",
		api.Argument: "void", api.Address: "void", api.Properties: "cl_mem_properties_intel",
	}
	return types[p.Role] == words[0] || p.Role == api.QueryName && name == "param_name"
}

func mismatch(f *api.Function, want prototype) string {
	if len(f.Params) != len(want.params) {
		return fmt.Sprintf("%d parameters, want %d", len(f.Params), len(want.params))
	}
	if kinds := handleTypes[want.result]; f.ReturnsStatus != (want.result == "cl_int") || kinds != 0 && !kinds.Has(f.Makes) {
		return "the result should be " + want.result
	}
	for i, p := range f.Params {
		if !fits(p, want.params[i]) {
			return fmt.Sprintf("role %d does not fit %s", p.Role, strings.TrimSpace(want.params[i]))
		}
	}
	return ""
}

func TestSignaturesMatchTheKhronosHeaders(t *testing.T) {
	declared, checked := prototypes(t), 0
	for i := range api.Functions {
		f := &api.Functions[i]
		want, known := declared[f.Name]
		// The headers have one of a function's two signatures; the proxy answers for clGetPlatformIDs itself.
		other := slices.IndexFunc(api.Functions, func(g api.Function) bool { return g.Name == f.Name && g.ID != f.ID })
		if !known || f.ID == opencl.GetPlatformIDs || other >= 0 && len(api.Functions[other].Params) == len(want.params) {
			continue
		}
		checked++
		if problem := mismatch(f, want); problem != "" {
			t.Errorf("%s: %s", f.Name, problem)
		}
	}
	if t.Logf("checked %d of %d", checked, len(api.Functions)); checked < 170 {
		t.Error("too few prototypes were found in the headers")
	}
}

func TestTheDispatchSectionIsInTheHeadersOrder(t *testing.T) {
	table := regexp.MustCompile(`(?s)struct _cl_icd_dispatch \{(.*?)\} cl_icd_dispatch;`).FindStringSubmatch(preprocess(t))[1]
	slots := regexp.MustCompile(`\b(cl[A-Z][[:alnum:]]+);`).FindAllStringSubmatch(table, -1)
	if len(slots) < opencl.DispatchSlots-1 || len(slots) > opencl.DispatchSlots {
		t.Fatalf("the headers have %d slots", len(slots))
	}
	for i, slot := range slots {
		if got := api.Functions[i].Name; got != slot[1] {
			t.Errorf("slot %d is %s, want %s", i, got, slot[1])
		}
	}
}

func TestEachQueryThatNamesAnObjectIsRewritten(t *testing.T) {
	macro := regexp.MustCompile(`#define (CL_(?:DEVICE|CONTEXT|QUEUE|MEM|IMAGE|SAMPLER|PROGRAM|KERNEL|EVENT|SEMAPHORE|COMMAND_BUFFER)_` +
		`(?:PLATFORM|PARENT_DEVICE|DEVICES?|CONTEXT|PROGRAM|COMMAND_QUEUE|QUEUES|REFERENCE_COUNT)(?:_KHR|_EXT)?) (0x\w+)`)
	matches := macro.FindAllStringSubmatch(preprocess(t, "-dM"), -1)
	if len(matches) < 25 {
		t.Fatalf("found only %d queries", len(matches))
	}
	for _, match := range matches {
		var query opencl.Query
		if _, err := fmt.Sscan(match[2], &query); err != nil {
			t.Fatal(err)
		}
		if _, rewritten := api.Queries[query]; !rewritten && match[1] != "CL_CONTEXT_PLATFORM" { // a property, not a query
			t.Errorf("%s is passed on as it is", match[1])
		}
	}
}

func TestTheTableFitsTheEdge(t *testing.T) {
	if len(api.Functions) > api.MaxFunctions {
		t.Errorf("%d functions", len(api.Functions))
	}
	for _, f := range api.Functions {
		if len(f.Params) > api.MaxParams {
			t.Errorf("%s has %d parameters", f.Name, len(f.Params))
		}
	}
}
