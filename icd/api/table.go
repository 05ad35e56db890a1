// Package api describes the functions that the proxy carries, and how the edge and the core talk to each other.
package api

//go:generate go run ../generate

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// Sections of the table that are not extensions.
const (
	Dispatch = "dispatch"
	Own      = "oclproxy"
)

// Function is one signature of one function.
type Function struct {
	ID      opencl.Function
	Name    string
	Section string
	Params  []Param
	Flags   Flags
	// ReturnsStatus is false if the result is a pointer or nothing. Makes is the kind of object that it is, if any.
	ReturnsStatus bool
	Makes         registry.Kind
	// Until is the version of the extension that replaced this signature with the next in the table, if one did.
	Until opencl.Version

	position [roles]int8 // one more than the index of the first parameter with each role
}

//go:embed functions.txt
var table string

// Functions is indexed by opencl.Function.
var Functions = mustParse(table)

// Find gives the index of the first parameter with a role, or -1.
func (f *Function) Find(role Role) int { return int(f.position[role]) - 1 }

// Has reports whether a parameter has the role.
func (f *Function) Has(role Role) bool { return f.position[role] != 0 }

// Is reports whether the function has any of the flags.
func (f *Function) Is(flags Flags) bool { return f.Flags&flags != 0 }

// OnlyCounts reports whether the function is a retain, a release or a free.
func (f *Function) OnlyCounts() bool { return f.Is(Retains|Releases) || f.Has(Freed) }

// Repeatable reports whether a call that was turned down can be made again: it makes one object or one command.
func (f *Function) Repeatable() bool {
	return f.Is(Enqueues) || f.Has(Errcode) && f.ID != opencl.LinkProgram
}

// NeedsCore reports whether every call must enter the core before it reaches the driver.
func (f *Function) NeedsCore() bool {
	// What the edge makes gets its first argument for a parent.
	makes := f.Makes != registry.None || f.Has(NewEvent)
	return f.Is(Retains|Releases|Loads|Core) || makes && f.Params[0].Role != Handle ||
		slices.ContainsFunc(f.Params, func(p Param) bool { return p.Role >= Properties })
}

func mustParse(text string) (functions []Function) {
	section := ""
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0 || fields[0] == "#":
		case strings.HasPrefix(fields[0], "["):
			section = strings.Trim(fields[0], "[]")
		default:
			if old := parseFunction(section, fields, true); old.Until != 0 {
				functions = append(functions, old)
			}
			functions = append(functions, parseFunction(section, fields, false))
		}
	}
	for i := range functions {
		functions[i].ID = opencl.Function(i)
	}
	return functions
}

// parseFunction reads one line. For the old signature it leaves out the parameters that came later.
func parseFunction(section string, fields []string, old bool) Function {
	f := Function{Name: fields[0], Section: section, ReturnsStatus: true}
	for i := 1; i < len(fields); i++ {
		word, since, versioned := strings.Cut(fields[i], "@")
		switch {
		case versioned && old:
			f.Until = parseVersion(since)
		case word == "->":
			i++
			f.ReturnsStatus, f.Makes = false, lookUp(results, fields[i])
		case word[0] == '+':
			f.Flags |= lookUp(flags, word)
		default:
			f.Params = append(f.Params, parseParams(word)...)
		}
	}
	for i, p := range slices.Backward(f.Params) {
		f.position[p.Role] = int8(i + 1)
	}
	if strings.HasPrefix(f.Name, "clEnqueue") {
		f.Flags |= Enqueues
	}
	return f
}

func parseParams(word string) []Param {
	if params, known := words[word]; known {
		return params
	}
	name, isList := strings.CutPrefix(word, "[]")
	param := lookUp(handleTypes, name)
	param.Role = Handle
	if isList {
		param.Role = List
	}
	return []Param{param}
}

func parseVersion(text string) opencl.Version {
	var major, minor, patch uint32
	if _, err := fmt.Sscanf(text, "%d.%d.%d", &major, &minor, &patch); err != nil {
		panic(fmt.Sprintf("functions.txt: version %q: %v", text, err))
	}
	return opencl.MakeVersion(major, minor, patch)
}

func lookUp[T any](known map[string]T, word string) T {
	value, found := known[word]
	if !found {
		panic(fmt.Sprintf("functions.txt: unknown word %q", word))
	}
	return value
}
