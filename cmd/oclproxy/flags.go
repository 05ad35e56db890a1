package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/report"
)

// A settingFlag sets a variable for the program and its children.
type settingFlag struct {
	variable, usage string
	// prepare checks a value, and makes its paths mean the same in any working directory. A switch has none.
	prepare func(string) (string, error)
}

var settingFlags = []settingFlag{
	{settings.StrictVariable, "report faults and leaks with their stacks, and exit with 23 if there are any", nil},
	{settings.ReportVariable, "write a JSON report to `FILE`; %p is the process id", writablePath},
	{settings.SuppressionsVariable, "ignore the findings that `FILE` lists", readablePath},
	{settings.LogVariable, "append messages to `FILE`; %p is the process id", writablePath},
	{settings.VendorsVariable, "load only this `LIST` of folders, .icd files or libraries, separated by '" + string(os.PathListSeparator) + "'", vendorPaths},
	{settings.DeadlineVariable, "let teardown wait this `TIME` for the runtime (default 2s)", func(s string) (string, error) { return s, nil }},
	{settings.InspectVariable, "let 'oclproxy inspect' look into the program (default on; --inspect=0 turns it off)", nil},
	{settings.ObserveVariable, "refuse and report faults, but reclaim nothing and leave exit alone", nil},
	{settings.DisableVariable, "hand the program the vendors' own platforms", nil},
}

func addSettingFlags(flags *pflag.FlagSet) {
	for _, f := range settingFlags {
		if f.variable == settings.InspectVariable && !canInspect {
			continue
		}
		name := strings.ToLower(strings.TrimPrefix(f.variable, "OCL_PROXY_"))
		if f.prepare == nil {
			flags.BoolFunc(name, f.usage, f.set)
		} else {
			flags.Func(name, f.usage, f.set)
		}
	}
}

func (f settingFlag) set(value string) (err error) {
	if strings.TrimSpace(value) == "" {
		return errors.New("it is empty")
	}
	if f.prepare != nil {
		if value, err = f.prepare(value); err != nil {
			return err
		}
	}
	if err := os.Setenv(f.variable, value); err != nil {
		return err
	}
	_, complaints := settings.Read()
	for _, err := range complaints {
		if complaint, _ := errors.AsType[settings.Complaint](err); complaint.Variable == f.variable {
			return fmt.Errorf("it takes %s", complaint.Takes)
		}
	}
	return nil
}

func notAFolder(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder; name a file")
	}
	return nil
}

func readablePath(path string) (string, error) {
	if err := errors.Join(canRead(path), notAFolder(path)); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func writablePath(path string) (string, error) {
	if err := notAFolder(path); err != nil {
		return "", err
	}
	// A folder that is named after the process cannot be there yet.
	if folder := filepath.Dir(path); !strings.Contains(folder, "%p") && canWrite(path) != nil {
		if err := canWriteIn(folder); err != nil {
			return "", fmt.Errorf("cannot write in %s: %w", folder, err)
		}
	}
	return filepath.Abs(path)
}

func vendorPaths(list string) (string, error) {
	paths := settings.PathList(list)
	for i, path := range paths {
		_, err := os.Stat(path)
		if err != nil && filepath.Base(path) == path && strings.Contains(strings.ToLower(path), libraryMark) {
			continue // the dynamic linker will search for it
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, report.RootCause(err))
		}
		if paths[i], err = filepath.Abs(path); err != nil {
			return "", err
		}
		if strings.ContainsRune(paths[i], os.PathListSeparator) {
			return "", fmt.Errorf("the list would be split at the %q in %s", os.PathListSeparator, paths[i])
		}
	}
	return strings.Join(paths, string(os.PathListSeparator)), nil
}
