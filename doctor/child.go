package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"oclproxy.example/oclproxy/internal/settings"
)

// ask puts a question to a child process, which has these variables too.
func (d *Doctor) ask(question, subject string, env ...string) (a answer, _ error) {
	ctx, cancel := context.WithTimeout(context.Background(), d.Timeout)
	defer cancel()
	var printed firstWords
	child := exec.CommandContext(ctx, d.Child[0], slices.Concat(d.Child[1:], []string{question, subject})...)
	// A check must not overwrite the user's report, or take strict mode's status.
	child.Env = slices.Concat(os.Environ(), env, []string{
		settings.ReportVariable + "=", settings.StrictVariable + "=", settings.LogVariable + "=",
	})
	child.Stderr, child.WaitDelay = &printed, time.Second
	// Unlike a pipe, a file cannot be kept waiting by a process that the driver starts.
	answers, discard, err := newAnswerFile(child)
	if err != nil {
		return a, err
	}
	defer discard()
	if err = d.Start(child); err == nil {
		err = child.Wait()
	}
	if child.ProcessState == nil && ctx.Err() == nil {
		return a, err
	}
	if _, err := answers.Seek(0, 0); err != nil {
		return a, err
	}
	switch answered := json.NewDecoder(answers).Decode(&a) == nil; {
	case !answered && ctx.Err() != nil:
		return a, fmt.Errorf("it hung for %v", d.Timeout)
	case !answered:
		return a, fmt.Errorf("it crashed (%s)", printed.or(child.ProcessState.String()))
	case a.Failure != "":
		return a, errors.New(a.Failure)
	}
	return a, nil
}

// firstWords keeps the start of what a child prints, where the cause of a crash is; Go's stack dump follows it.
type firstWords struct{ text []byte }

func (w *firstWords) Write(text []byte) (int, error) {
	const room = 400
	w.text = append(w.text, text[:min(len(text), room-len(w.text))]...)
	return len(text), nil
}

func (w *firstWords) or(otherwise string) string {
	if text, _, _ := strings.Cut(strings.TrimSpace(string(w.text)), "\nPC="); text != "" {
		return strings.ReplaceAll(text, "\n", "; ")
	}
	return otherwise
}
