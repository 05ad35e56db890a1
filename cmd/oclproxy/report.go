package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"oclproxy.example/oclproxy/internal/files"
	"oclproxy.example/oclproxy/report"
	"oclproxy.example/oclproxy/report/merge"
	"oclproxy.example/oclproxy/report/page"
	"oclproxy.example/oclproxy/report/profile"
)

type format struct {
	name       string
	extensions []string
	write      func(io.Writer, *report.Report) error
	binary     bool
}

const formatNames = "text, json, pprof or html"

var formats = []format{
	{name: "text", extensions: []string{"", ".txt", ".log"}, write: writeText},
	{name: "json", extensions: []string{".json"}, write: writeJSON},
	{name: "pprof", extensions: []string{".pprof", ".prof", ".gz"}, write: profile.Write, binary: true},
	{name: "html", extensions: []string{".html", ".htm"}, write: page.Write},
}

func reportCommand() *cobra.Command {
	var formatName, output string
	cmd := &cobra.Command{
		Use:   "report [--format FORMAT] [-o FILE] REPORT...",
		Short: "Merge JSON reports by site, and write them as " + formatNames,
		Example: `  oclproxy run --strict --report "run-%p.json" -- ./program
  oclproxy report -o report.html run-*.json`,
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a JSON report; `oclproxy run --report FILE` writes one")
			}
			chosen, err := chooseFormat(formatName, output)
			if err != nil {
				return err
			}
			merged, err := merge.Files(expandWildcards(paths)...)
			if err != nil {
				return err
			}
			var content bytes.Buffer
			if err := chosen.write(&content, merged); err != nil {
				return err
			}
			if err := deliver(content.Bytes(), chosen, output); err != nil {
				return fmt.Errorf("cannot write %s: %w", cmp.Or(output, "the report"), report.RootCause(err))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&formatName, "format", "", "write this `FORMAT`: "+formatNames+" (default: by FILE's extension, or text)")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	return cmd
}

func chooseFormat(name, output string) (format, error) {
	extension := strings.ToLower(filepath.Ext(output))
	for _, f := range formats {
		if strings.EqualFold(name, f.name) || name == "" && slices.Contains(f.extensions, extension) {
			return f, nil
		}
	}
	if name == "" {
		return format{}, fmt.Errorf("no format has the extension of %s: add --format %s", output, formatNames)
	}
	return format{}, fmt.Errorf("--format takes %s, not %q", formatNames, name)
}

func deliver(content []byte, f format, output string) error {
	if output != "" && output != "-" {
		return files.Replace(output, content)
	}
	if f.binary && term.IsTerminal(int(os.Stdout.Fd())) {
		return fmt.Errorf("%s is binary and this is a terminal; name a file with -o", f.name)
	}
	_, err := os.Stdout.Write(content)
	return err
}

func writeText(out io.Writer, r *report.Report) error {
	var blocks []string
	for _, finding := range r.Findings {
		blocks = append(blocks, finding.String())
	}
	if slices.ContainsFunc(r.Processes, func(p report.Process) bool { return !p.Ended }) {
		blocks = append(blocks, "a process was still running, or died without teardown, so its leaks are not known")
		for _, site := range r.Sites {
			blocks = append(blocks, liveSite(site))
		}
	}
	_, err := fmt.Fprintln(out, strings.Join(append(blocks, r.Summary()), "\n"))
	return err
}

// liveSite lays a site out as a finding, under another title.
func liveSite(site report.Group) string {
	text := report.Finding{Objects: site}.String()
	return "alive: " + report.Printable(site.Amount()) + text[strings.Index(text+"\n", "\n"):]
}

func writeJSON(out io.Writer, r *report.Report) error {
	text, err := r.JSON()
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}
