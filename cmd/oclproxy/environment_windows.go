package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/loader"
)

const (
	edgeLibrary = "oclproxy.dll"
	coreLibrary = "oclproxy-core.dll"
	// libraryMark is in the name of every library.
	libraryMark = ".dll"

	proxyFolders = "folder"
	getLibraries = "unpack the zip or run `make windows` in the source, and keep both DLLs beside oclproxy.exe"
	tempVariable = "TMP"
	// unreachedCauses ends the message about a program that never reached the proxy.
	unreachedCauses = "been 32-bit, run elevated (the OpenCL loader then ignores OPENCL_LAYERS), " +
		"or used an OpenCL.dll without layers; `oclproxy doctor` checks the last two"
)

// libraryFolder gives the executable's own folder, by a name that the OpenCL loader can open.
func libraryFolder(executable string) (string, error) {
	if target, err := filepath.EvalSymlinks(executable); err == nil {
		executable = target
	}
	folder := filepath.Dir(executable)
	for _, name := range []string{folder, shortName(folder)} {
		if name != "" && fitsANSI(filepath.Join(name, coreLibrary)) {
			return name, nil
		}
	}
	return "", fmt.Errorf("the OpenCL loader cannot open %s, which is too long or has characters outside code page %d: "+
		"move oclproxy's folder to a short path in ASCII", folder, windows.GetACP())
}

// shortName is empty on failure. A volume that keeps no 8.3 names gives the long one.
func shortName(path string) string {
	var short [windows.MAX_PATH]uint16
	if n, err := windows.GetShortPathName(windows.StringToUTF16Ptr(path), &short[0], windows.MAX_PATH); err != nil || n >= windows.MAX_PATH {
		return ""
	}
	return windows.UTF16ToString(short[:])
}

var wideCharToMultiByte = windows.NewLazySystemDLL("kernel32.dll").NewProc("WideCharToMultiByte")

// fitsANSI reports whether a path survives the trip through the ANSI calls that Khronos's loader makes.
func fitsANSI(path string) bool {
	var narrow [windows.MAX_PATH]byte
	var back [windows.MAX_PATH]uint16
	wide, page := windows.StringToUTF16(path), windows.GetACP()
	n, _, _ := wideCharToMultiByte.Call(uintptr(page), 0, uintptr(unsafe.Pointer(&wide[0])), uintptr(len(wide)),
		uintptr(unsafe.Pointer(&narrow)), windows.MAX_PATH, 0, 0)
	_, err := windows.MultiByteToWideChar(page, 0, &narrow[0], int32(n), &back[0], windows.MAX_PATH)
	return err == nil && windows.UTF16ToString(back[:]) == path
}

// loaderEnvironment gives this process's environment, with the proxy as the layer nearest the vendors. No variable hides
// a vendor on Windows, so as an ICD the proxy would show each platform twice.
func loaderEnvironment(proxy string) []string {
	const layersVariable = "OPENCL_LAYERS"
	if installed := install.Installed(); installed != "" && !sameFile(installed, proxy) {
		say(fmt.Sprintf("using %s, which is installed for every program, instead of %s", installed, proxy))
		proxy = installed
	}
	others := slices.DeleteFunc(settings.PathList(os.Getenv(layersVariable)), loader.IsProxy)
	env := append(os.Environ(), layersVariable+"="+strings.Join(append([]string{proxy}, others...), ";"))
	if os.Getenv(install.LegacyTermination) == "" {
		env = append(env, install.LegacyTermination+"=1")
	}
	return env
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
