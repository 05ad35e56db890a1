package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"

	"oclproxy.example/oclproxy/icd/exitlist"
	"oclproxy.example/oclproxy/icd/linker"
	"oclproxy.example/oclproxy/loader"
)

const systemLoader loader.Host = "libOpenCL.so.1"

const askExit = "exit"

var systemProbes = map[string]func() error{askExit: exitlist.Available}

// newAnswerFile makes the file that answerFile gives in the child. Drivers write to standard output.
func newAnswerFile(child *exec.Cmd) (_ *os.File, discard func(), _ error) {
	descriptor, err := unix.MemfdCreate("answer", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(descriptor), "answer")
	child.ExtraFiles = []*os.File{file}
	return file, func() { _ = file.Close() }, nil
}

func answerFile() (*os.File, error) {
	const firstExtraFile = 3
	return os.NewFile(firstExtraFile, "answer"), nil
}

func (a *answer) findLoader() error {
	if err := systemLoader.Load(); err != nil {
		return err
	}
	modules := linker.Modules()
	i := slices.IndexFunc(modules, linker.Module.IsOpenCLLoader)
	if i < 0 {
		return fmt.Errorf("a library of another name stands in for %s", systemLoader)
	}
	a.Loader = modules[i].Path
	return nil
}
