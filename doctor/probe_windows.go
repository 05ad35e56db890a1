package doctor

import (
	"os"
	"os/exec"

	"golang.org/x/sys/windows"

	"oclproxy.example/oclproxy/loader"
)

const systemLoader loader.Host = "OpenCL.dll"

var systemProbes map[string]func() error

const answerVariable = "OCL_PROXY_DOCTOR_ANSWER"

// newAnswerFile makes the file that answerFile gives in the child. Drivers write to standard output.
func newAnswerFile(child *exec.Cmd) (_ *os.File, discard func(), _ error) {
	file, err := os.CreateTemp("", "oclproxy-doctor-")
	if err != nil {
		return nil, nil, err
	}
	child.Env = append(child.Env, answerVariable+"="+file.Name())
	return file, func() { _, _ = file.Close(), os.Remove(file.Name()) }, nil
}

func answerFile() (*os.File, error) { return os.OpenFile(os.Getenv(answerVariable), os.O_WRONLY, 0) }

func (a *answer) findLoader() error {
	module, err := windows.LoadLibrary(string(systemLoader))
	if err != nil {
		return err
	}
	var path [windows.MAX_LONG_PATH]uint16
	_, err = windows.GetModuleFileName(module, &path[0], windows.MAX_LONG_PATH)
	a.Loader = windows.UTF16ToString(path[:])
	return err
}
