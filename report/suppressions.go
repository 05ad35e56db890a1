package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/internal/files"
)

const largestSuppressions = 1 << 20

// Suppressions say which findings to leave out.
type Suppressions []suppression

type suppression struct {
	kind    FindingKind
	pattern *regexp.Regexp
}

var findingKinds = []FindingKind{Fault, Leak, Unfinished, Mapped, Unset}

// ReadSuppressions gives the lines of a file that it can read, and an error for each that it cannot.
func ReadSuppressions(path string) (Suppressions, []error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, []error{err}
	}
	defer file.Close()
	all, problems := ParseSuppressions(file)
	for i, problem := range problems {
		problems[i] = fmt.Errorf("%s: %w", path, problem)
	}
	return all, problems
}

// ParseSuppressions reads lines of the form KIND:PATTERN, as LeakSanitizer does.
func ParseSuppressions(file io.Reader) (all Suppressions, problems []error) {
	text, err := files.ReadText(file, largestSuppressions)
	if errors.Is(err, files.ErrTooLarge) {
		err = fmt.Errorf("it is larger than %d MiB", largestSuppressions>>20)
	}
	if err != nil {
		return nil, []error{err}
	}
	for i, line := range regexp.MustCompile(`\r\n|\r|\n`).Split(string(text), -1) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if parsed, err := parseSuppression(line); err != nil {
			problems = append(problems, fmt.Errorf("line %d: %w", i+1, err))
		} else {
			all = append(all, parsed)
		}
	}
	return all, problems
}

func parseSuppression(line string) (suppression, error) {
	word, pattern, _ := strings.Cut(line, ":")
	kind, pattern := FindingKind(strings.ToLower(strings.TrimSpace(word))), strings.TrimSpace(pattern)
	if !slices.Contains(findingKinds, kind) {
		return suppression{}, fmt.Errorf("it should be KIND:PATTERN, with KIND one of %v", findingKinds)
	}
	middle, fromStart := strings.CutPrefix(pattern, "^")
	middle, toEnd := strings.CutSuffix(middle, "$")
	if middle == "" {
		return suppression{}, errors.New("its pattern is empty")
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(middle), `\*`, ".*")
	if fromStart {
		expression = "^" + expression
	}
	if toEnd {
		expression += "$"
	}
	compiled, err := regexp.Compile("(?s)" + expression)
	if err != nil {
		return suppression{}, errors.New("its pattern is not UTF-8 text")
	}
	return suppression{kind, compiled}, nil
}

// Hide reports whether a pattern matches a function, file or module where a fault was called or the objects were made.
func (all Suppressions) Hide(f *Finding) bool {
	stack := f.Objects.Made
	if f.Kind == Fault {
		stack = f.Called
	}
	return slices.ContainsFunc(all, func(s suppression) bool {
		return s.kind == f.Kind && slices.ContainsFunc(stack, func(frame Frame) bool {
			return slices.ContainsFunc([]string{frame.Function, frame.File, frame.Module}, func(name string) bool {
				return name != "" && s.pattern.MatchString(name)
			})
		})
	})
}
