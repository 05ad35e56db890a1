// Package page writes a report as one HTML page that needs no network and no scripts.
package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"oclproxy.example/oclproxy/report"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

// Write writes the page.
func Write(out io.Writer, r *report.Report) error {
	// With no control characters of its own, the whole page can be made Printable at once, and no field be missed.
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	page, err := template.New("page").Funcs(template.FuncMap{
		"number": number, "size": size, "place": place, "trail": trail, "clip": clip,
		"style": func() template.CSS { return template.CSS(oneLine(style)) },
	}).Parse(oneLine(markup))
	if err != nil {
		return err
	}
	var html strings.Builder
	if err := page.Execute(&html, newView(r)); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, report.Printable(html.String()))
	return err
}

type view struct {
	*report.Report
	Title string
	// Running counts the processes whose leaks are not known.
	Running        int
	Tiles          []tile
	Charts         []chart
	Graph          graph
	Teardowns      []teardown
	OtherTeardowns int
}

func newView(r *report.Report) view {
	v := view{Report: r, Tiles: tiles(r), Charts: charts(r.Processes), Graph: newGraph(r)}
	v.Teardowns, v.OtherTeardowns = teardowns(r)
	var programs []string
	for _, p := range r.Processes {
		programs = append(programs, path.Base(p.Program))
		if !p.Ended {
			v.Running++
		}
	}
	slices.Sort(programs)
	v.Title = clip(80, strings.Join(slices.Compact(programs), ", "))
	return v
}

// A tile is a headline figure.
type tile struct {
	Name, Figure string
	// Kind gives its colour, and is empty if there is nothing to look into.
	Kind report.FindingKind
}

func tiles(r *report.Report) []tile {
	count, bytes, found := map[report.FindingKind]int{}, uint64(0), map[report.FindingKind]report.FindingKind{}
	for _, f := range r.Findings {
		count[f.Kind], found[f.Kind] = count[f.Kind]+f.Objects.Count, f.Kind
		if f.Kind == report.Leak {
			bytes += f.Objects.Bytes
		}
	}
	counted := func(name string, kind report.FindingKind) tile { return tile{name, number(count[kind]), found[kind]} }
	return []tile{
		counted("Calls refused", report.Fault),
		counted("Objects leaked", report.Leak),
		{"Memory leaked", size(bytes), found[report.Leak]},
		counted("Queues unfinished", report.Unfinished),
		counted("Mappings left", report.Mapped),
		counted("User events unset", report.Unset),
	}
}

var english = message.NewPrinter(language.English)

func number(n any) string { return english.Sprint(n) }

func size(bytes uint64) string {
	const prefixes = "KMGTPE"
	amount, unit := float64(bytes), "B"
	for i := 0; amount >= 1024; i++ {
		amount, unit = amount/1024, prefixes[i:i+1]+"iB"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", amount), ".0") + " " + unit
}

// place names a stack's site in a few characters.
func place(stack report.Stack) string {
	if len(stack) == 0 {
		return "site not known"
	}
	site := stack.Site()
	site.Function, site.Module = "", path.Base(site.Module)
	if site.File != "" {
		site.File = path.Base(site.File)
	}
	return site.String()
}

// trail adds the site's caller, which tells apart the objects that one helper function made.
func trail(stack report.Stack) string {
	if len(stack) == 0 || stack.Site() == stack[len(stack)-1] {
		return place(stack)
	}
	return place(stack) + " ← " + place(stack[slices.Index(stack, stack.Site())+1:])
}

// clip keeps a text's end, where a place has its line number.
func clip(length int, text string) string {
	if runes := []rune(report.Printable(text)); len(runes) > length {
		return "…" + string(runes[len(runes)-length+1:])
	}
	return text
}
