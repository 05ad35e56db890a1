// Forwards writes the functions of the stand-in OpenCL.dll, to the file that its argument names.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/opencl"
)

// These have no handle to dispatch on, so loader.c defines them.
var byHand = []string{"clGetPlatformIDs", "clGetExtensionFunctionAddress", "clUnloadCompiler"}

// target gives the C expression for the handle whose vendor gets the call, and the status if it is NULL.
func target(f api.Function) (string, opencl.Status) {
	switch list := f.Find(api.List); {
	case f.Params[0].Kinds != 0:
		return "a0", f.Params[0].Invalid
	case list >= 0:
		return fmt.Sprintf("first_of(a%d, a%d)", list-1, list), opencl.InvalidValue
	default:
		return "platform_in(a0)", opencl.InvalidPlatform
	}
}

// refusal gives the C expression for failing with a status.
func refusal(f api.Function, status opencl.Status) string {
	switch {
	case f.ReturnsStatus:
		return fmt.Sprintf("(word)%d", status)
	case f.Has(api.Errcode):
		return fmt.Sprintf("fail(a%d, %d)", f.Find(api.Errcode), status)
	default:
		return "0"
	}
}

func write(out *strings.Builder, f api.Function) {
	var names []string
	for i := range f.Params {
		names = append(names, fmt.Sprint("a", i))
	}
	params, args := "void", strings.Join(names, ", ")
	if len(names) > 0 {
		params = "word " + strings.Join(names, ", word ")
	}
	call := func(table string) string {
		return fmt.Sprintf("((word (*)(%s))%s[SLOT_%s])(%s)", params, table, f.Name, args)
	}

	start := ""
	if f.Name == "clGetPlatformIDs" || f.Name == "clGetExtensionFunctionAddress" || f.Has(api.Properties) && f.Find(api.Properties) == 0 {
		start = "start(); "
	}
	fmt.Fprintf(out, "__declspec(dllexport) word %s(%s) { %sreturn top ? %s : %s; }\n",
		f.Name, params, start, call("top"), refusal(f, opencl.InvalidOperation))
	if slices.Contains(byHand, f.Name) {
		fmt.Fprintf(out, "static word route_%s(%s);\n", f.Name, params)
		return
	}
	handle, invalid := target(f)
	fmt.Fprintf(out, "static word route_%s(%s) { word handle = %s; return handle ? %s : %s; }\n",
		f.Name, params, handle, call("table_of(handle)"), refusal(f, invalid))
}

func main() {
	var slots, functions, routes strings.Builder
	for _, f := range api.Functions {
		if f.Section == api.Dispatch {
			fmt.Fprintf(&slots, "SLOT_%s,\n", f.Name)
			fmt.Fprintf(&routes, "route_%s,\n", f.Name)
			write(&functions, f)
		}
	}
	text := fmt.Sprintf("enum {\n%sSLOTS};\n%sstatic void *routes[SLOTS] = {\n%s};\n", &slots, &functions, &routes)
	if err := os.WriteFile(os.Args[1], []byte(text), 0o644); err != nil {
		log.Fatal(err)
	}
}
