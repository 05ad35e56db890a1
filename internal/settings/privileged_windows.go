package settings

import (
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A process that UAC has elevated takes its environment from one that it has not, so that must choose no library or file.
func init() {
	if !wasElevated() {
		return
	}
	paths := []string{VendorsVariable, LogVariable, ReportVariable, SuppressionsVariable, RunEstate}
	Lookup = func(name string) string {
		if slices.Contains(paths, name) {
			return ""
		}
		return os.Getenv(name)
	}
}

func wasElevated() bool {
	const full = 2
	var kind, size uint32
	err := windows.GetTokenInformation(windows.GetCurrentProcessToken(), windows.TokenElevationType, (*byte)(unsafe.Pointer(&kind)), 4, &size)
	// Wine says so of every process, and has no such boundary.
	return err == nil && kind == full && windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() != nil
}
