package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"oclproxy.example/oclproxy/internal/estate"
	"oclproxy.example/oclproxy/internal/settings"
)

const howRunEnds = "Ctrl-C is left to the program, and oclproxy exits with the program's status."

// supervise runs a program, and then makes the reports that its processes could not make as they terminated.
func supervise(args, env []string, signals caughtSignals) (ending syscall.WaitStatus, _ error) {
	folder, err := os.MkdirTemp("", "oclproxy-estate-")
	if err != nil {
		return ending, err
	}
	defer removeFolder(folder)
	if ending, err = runProgram(args, append(env, settings.RunEstate+"="+folder), signals); err == nil {
		ending.ExitCode = uint32(estate.Settle(folder, ending.ExitStatus()))
	}
	return ending, err
}

// removeFolder stands in for os.RemoveAll, which deletes in a way that Wine 8 lacks.
func removeFolder(folder string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		_ = os.Remove(filepath.Join(folder, file.Name())) // fails if a child that is still running has it open
	}
	_ = os.Remove(folder)
}

// tether is a job that ends its processes when this one ends. Their children are not in it.
var tether = sync.OnceValues(func() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return job, err
})

// startTethered starts a program that ends if this process is killed.
func startTethered(program *exec.Cmd) error {
	job, err := tether()
	if err != nil {
		return fmt.Errorf("making a job object: %w", err)
	}
	program.SysProcAttr = &syscall.SysProcAttr{CmdLine: asTyped(program.Args)}
	if err := program.Start(); err != nil {
		return err
	}
	// This fails if the program has ended already, or a sandbox forbids it. Neither is a reason to stop.
	_ = program.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return nil
}

// asTyped gives the end of this process's command line that spells args, if one does. Each program parses its own line,
// and cmd.exe would take another quoting of the same words differently.
func asTyped(args []string) string {
	line := windows.UTF16PtrToString(windows.GetCommandLine())
	for i := 1; i < len(line); i++ {
		if line[i-1] != ' ' || line[i] == ' ' {
			continue
		}
		if words, _ := windows.DecomposeCommandLine(line[i:]); slices.Equal(words, args) {
			return line[i:]
		}
	}
	return ""
}

func endLike(ending syscall.WaitStatus) { os.Exit(ending.ExitStatus()) }
