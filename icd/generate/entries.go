package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// entries gives one C function for each line of the table, built from the steps in pass.h.
func entries() []byte {
	var s source
	s.line("#include \"pass.h\"\n\nstatic inline int core_answers(uint32_t query) {\n    switch (query) {")
	for _, query := range slices.Sorted(maps.Keys(api.Queries)) {
		s.line("    case %#x:", uint32(query))
	}
	s.line("        return 1;\n    }\n    return 0;\n}")
	for i := range api.Functions {
		writeEntry(&s, &api.Functions[i])
	}

	s.line("\nword entries[MAX_FUNCTIONS] = {")
	for i := range api.Functions {
		s.line("    (word)cl%s,", identifier(&api.Functions[i]))
	}
	s.line("};\n\nconst struct refusal refusals[MAX_FUNCTIONS] = {")
	for _, f := range api.Functions {
		change := bit(f.Is(api.Retains)) - bit(f.OnlyCounts() && !f.Is(api.Retains))
		s.line("    {%d, %d, %d, %d}, // %s", change, max(0, f.Find(api.Freed)), bit(f.ReturnsStatus), f.Find(api.Errcode), f.Name)
	}
	s.line("};")
	return s.Bytes()
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// entry gathers the pieces of a function that the edge can carry.
type entry struct {
	locals, marks, swaps []string
	arguments            []string // for the vendor
	before, after        []string
	handles              int
}

func add(to *[]string, format string, args ...any) { *to = append(*to, fmt.Sprintf(format, args...)) }

func writeEntry(s *source, f *api.Function) {
	var declared, names []string
	for i := range f.Params {
		add(&declared, "word a%d", i)
		add(&names, "a%d", i)
	}
	call := fmt.Sprintf("%d, (word[]){%s}, SITE", f.ID, cmp.Or(strings.Join(names, ", "), "0"))

	s.line("\nstatic word cl%s(%s) {", identifier(f), cmp.Or(strings.Join(declared, ", "), "void"))
	if f.Is(api.Retains | api.Releases) {
		s.line("    return count_reference(%d, a0, SITE);\n}", f.ID)
		return
	}
	if errcode := f.Find(api.Errcode); errcode >= 0 {
		s.line("    int32_t status = 0;\n    if (!a%d) a%[1]d = (word)&status;", errcode)
	}
	if !f.NeedsCore() {
		e := plan(f)
		s.line("    struct pass pass;\n    struct object *first;\n    word target;")
		writeLines(s, 1, e.locals)
		if query := f.Find(api.QueryName); query >= 0 {
			s.line("    if (!core_answers(a%d) && begin(&pass, %d)) {", query, e.handles)
		} else {
			s.line("    if (begin(&pass, %d)) {", e.handles)
		}
		s.line("        if (%s) {", strings.Join(slices.Concat(e.marks, []string{"publish(&pass)"}, e.swaps), " &&\n            "))
		writeLines(s, 3, e.before)
		s.line("            word result = ((word (*)(%s))target)(%s);",
			strings.Repeat("word, ", len(names)-1)+"word", strings.Join(e.arguments, ", "))
		writeLines(s, 3, adoption(f, call))
		writeLines(s, 3, e.after)
		s.line("            end(&pass);\n            return result;\n        }\n        end(&pass);\n    }")
	}
	s.line("    return through_core(STAGE_BEFORE, %s);\n}", call)
}

func writeLines(s *source, depth int, lines []string) {
	for _, line := range lines {
		s.line("%s%s", strings.Repeat("    ", depth), line)
	}
}

// adoption tells the core of a call that the edge carried, if it made an object or may be worth another try.
func adoption(f *api.Function, call string) []string {
	argument := func(role api.Role) string {
		if !f.Has(role) {
			return "0"
		}
		return fmt.Sprintf("a%d", f.Find(role))
	}
	enter := fmt.Sprintf("after_call(%s, result, 0);", call)
	if f.Has(api.NewEvent) {
		enter = fmt.Sprintf("after_call(%s, result, event);", call)
	}
	switch {
	case f.Makes == registry.Buffer:
		return []string{fmt.Sprintf("result = adopt(&pass, %d, first, result, %s, %s) ?: %s", f.ID, argument(api.Size), argument(api.MemFlags), enter)}
	case !f.ReturnsStatus:
		return []string{"result = " + enter}
	case f.Has(api.NewEvent):
		return []string{
			fmt.Sprintf("word handle = (int32_t)result ? 0 : adopt(&pass, %d, first, event, 0, 0);", f.ID),
			fmt.Sprintf("if (handle) *(word *)%s = handle;", argument(api.NewEvent)),
			"else if (event || (int32_t)result) result = " + enter,
		}
	case f.Is(api.Enqueues):
		return []string{"if ((int32_t)result) result = " + enter}
	}
	return nil
}

func plan(f *api.Function) *entry {
	e := &entry{}
	for i, p := range f.Params {
		e.arguments = append(e.arguments, e.param(f, i, p))
	}
	succeeded := "!(int32_t)result"
	if !f.ReturnsStatus {
		succeeded = "result != 0"
	}
	event := "0"
	if i := f.Find(api.NewEvent); i >= 0 {
		event = fmt.Sprintf("a%d", i)
	}
	switch {
	case f.Is(api.Finishes):
		add(&e.before, "uint32_t host_access = note_finishing(first);")
		add(&e.after, "if (!(%s)) note_unfinished(first, host_access, 0);", succeeded)
	case f.Has(api.Blocking):
		add(&e.before, "int finishing = finishes(first, a%d);", f.Find(api.Blocking))
		add(&e.before, "uint32_t host_access = finishing && note_finishing(first);")
		add(&e.after, "if (!(%s)) note_unfinished(first, host_access, 0);", succeeded)
		add(&e.after, "else if (!finishing) note_unfinished(first, !(uint32_t)a%d, %s);", f.Find(api.Blocking), event)
	case f.Is(api.Enqueues):
		add(&e.after, "if (%s) note_command(first, %s);", succeeded, event)
	case f.ID == opencl.WaitForEvents:
		add(&e.after, "if (%s) note_waited(&pass, a0, a1);", succeeded)
	case f.Has(api.Argument):
		add(&e.after, "if (%s) note_argument(first, a%d, argument.note);", succeeded, f.Find(api.Index))
	case f.Has(api.Index):
		add(&e.after, "if (%s) note_argument(first, a%d, ARGUMENT_UNKNOWN);", succeeded, f.Find(api.Index))
	}
	return e
}

// param adds the steps for one parameter, and gives what the vendor is passed for it.
func (e *entry) param(f *api.Function, i int, p api.Param) string {
	isFirst, kinds := len(e.swaps) == 0, uint32(p.Kinds)
	switch p.Role {
	case api.Handle, api.Launched:
		e.handles++
		add(&e.marks, "mark(&pass, a%d)", i)
		if isFirst {
			add(&e.swaps, "route(&pass, a%d, %#x, %d, &first, &target)", i, kinds, f.ID)
			return "first->vendor"
		}
		add(&e.locals, "word v%d;", i)
		step := map[api.Role]string{api.Handle: "swap", api.Launched: "swap_launched"}[p.Role]
		add(&e.swaps, "%s(&pass, a%d, %#x, &v%d)", step, i, kinds, i)
		return fmt.Sprintf("v%d", i)
	case api.List:
		add(&e.locals, "word v%d[LIST_CAPACITY];", i)
		add(&e.marks, "mark_list(&pass, a%d, a%d)", i-1, i)
		if isFirst {
			add(&e.swaps, "route(&pass, first_of(a%d, a%d), %#x, %d, &first, &target)", i-1, i, kinds, f.ID)
		}
		add(&e.swaps, "swap_list(&pass, a%d, a%d, %#x, v%d)", i-1, i, kinds, i)
		return fmt.Sprintf("a%d ? (word)v%d : 0", i, i)
	case api.Argument:
		e.handles++
		add(&e.locals, "struct argument argument;")
		add(&e.marks, "mark_argument(&pass, a%d, a%d, &argument)", i-1, i)
		add(&e.swaps, "swap_argument(&pass, first, a%d, &argument)", f.Find(api.Index))
		return "argument.bytes"
	case api.NewEvent:
		add(&e.locals, "word event = 0;")
		return fmt.Sprintf("a%d ? (word)&event : 0", i)
	default:
		return fmt.Sprintf("a%d", i)
	}
}
