// Package merge reads stored reports and adds them up by site.
package merge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"oclproxy.example/oclproxy/internal/files"
	"oclproxy.example/oclproxy/report"
)

// LargestMiB limits the size of one stored report.
const LargestMiB = 64

var errForeign = errors.New("is not an oclproxy report; make one with `oclproxy run --report FILE`")

// Read opens one stored report.
func Read(path string) (*report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := files.ReadText(file, LargestMiB<<20)
	if errors.Is(err, files.ErrTooLarge) {
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit for one report", path, LargestMiB)
	}
	if err != nil {
		return nil, err
	}
	r, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return r, nil
}

// parse gives errors that follow the file's name.
func parse(text []byte) (*report.Report, error) {
	if err := checkHeader(text); err != nil {
		return nil, err
	}
	var r report.Report
	if err := json.Unmarshal(text, &r); err != nil {
		return nil, damaged(text, err)
	}
	return &r, nil
}

// checkHeader comes first, because the rest of a foreign or newer file may have any shape.
func checkHeader(text []byte) error {
	var header struct{ Format, Version any }
	err := json.NewDecoder(bytes.NewReader(text)).Decode(&header)
	version, _ := header.Version.(float64)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("is truncated: it ends in the middle of its JSON")
	case err != nil && bytes.Contains(text, []byte(`"`+report.Format+`"`)):
		return damaged(text, err)
	case header.Format != report.Format:
		return errForeign
	case version > report.Version:
		return fmt.Errorf("has format version %v, and this oclproxy reads up to %d: use a newer one", version, report.Version)
	case version < 1:
		return errors.New("is damaged: it has no format version")
	}
	return nil
}

func damaged(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("is damaged at line %d: %w", line(syntax.Offset), err)
	}
	if value, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("is damaged at line %d: %q cannot be a JSON %s", line(value.Offset), value.Field, value.Value)
	}
	return fmt.Errorf("is damaged: %w", err)
}
