package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Printable spells out control characters, so that a label or a path cannot drive a terminal or fake a line.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Amount says how many objects there are, how large and how labelled.
func (g Group) Amount() string {
	text := plural(g.Count, g.Kind)
	if g.Bytes > 0 {
		text += ", " + plural(int(g.Bytes), "byte")
	}
	if len(g.Labels) > 0 {
		text += ", labelled " + strings.Trim(fmt.Sprintf("%q", g.Labels), "[]")
	}
	return text
}

var predicates = map[FindingKind]string{
	Leak:       "never released",
	Unfinished: "left with commands that the program never waited for",
	Mapped:     "never unmapped",
	Unset:      "never set",
}

// Title says in one line what was found. It is not yet Printable.
func (f Finding) Title() string {
	if f.Kind != Fault {
		return fmt.Sprintf("%s: %s, %s", f.Kind, f.Objects.Amount(), predicates[f.Kind])
	}
	title := fmt.Sprintf("%s: %s: %s; refused with %s", f.Kind, f.Call, f.Message, f.Status)
	if f.Objects.Count > 1 {
		title += fmt.Sprintf(", %d times", f.Objects.Count)
	}
	return title
}

// Section is a stack with a heading.
type Section struct {
	Heading string
	Stack   Stack
}

// Sections lists the finding's stacks. Their headings are not yet Printable.
func (f Finding) Sections() (sections []Section) {
	add := func(stack Stack, format string, args ...any) {
		if len(stack) > 0 {
			sections = append(sections, Section{fmt.Sprintf(format, args...), stack})
		}
	}
	add(f.Called, "called at")
	add(f.Released, "released at")
	add(f.Objects.Made, "made by %s at", f.Objects.MadeBy)
	for _, c := range f.Balance {
		if c.Retains > 0 {
			add(c.Stack, "retained %s at", plural(c.Retains, "time"))
		}
		if c.Releases > 0 {
			add(c.Stack, "released %s at", plural(c.Releases, "time"))
		}
	}
	for _, kept := range f.Keeps {
		add(kept.Made, "keeps alive %s, made by %s at", kept.Amount(), kept.MadeBy)
	}
	return sections
}

// String gives the title and the stacks, on several lines.
func (f Finding) String() string {
	lines := []string{Printable(f.Title())}
	for _, section := range f.Sections() {
		lines = append(lines, "  "+Printable(section.Heading)+":")
		for i, frame := range section.Stack {
			lines = append(lines, fmt.Sprintf("    #%d %s", i, Printable(frame.String())))
		}
	}
	return strings.Join(lines, "\n")
}

// Summary is the last line of a report.
func (r *Report) Summary() string {
	var faults, objects, others int
	var bytes uint64
	for _, f := range r.Findings {
		switch f.Kind {
		case Fault:
			faults++
		case Leak:
			objects, bytes = objects+f.Objects.Count, bytes+f.Objects.Bytes
		default:
			others++
		}
	}
	text := fmt.Sprintf("SUMMARY: %s, %s (%s), %s",
		plural(faults, "fault"), plural(objects, "leaked object"), plural(int(bytes), "byte"), plural(others, "other finding"))
	if r.Totals.Reclaimed > 0 {
		text += fmt.Sprintf("; %s reclaimed", plural(int(r.Totals.Reclaimed), "event"))
	}
	if r.Totals.Suppressed > 0 {
		text += fmt.Sprintf("; %s suppressed", plural(r.Totals.Suppressed, "finding"))
	}
	return text
}
