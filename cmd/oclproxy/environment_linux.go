package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/loader"
)

const (
	edgeLibrary = "liboclproxy.so"
	coreLibrary = "liboclproxy-core.so"
	// libraryMark is in the name of every library.
	libraryMark = ".so"

	proxyFolders = "bin and lib folders"
	getLibraries = "install the .deb or the tarball, or run `make install` or `make build` in the source, " +
		"and keep the bin and lib folders side by side"
	tempVariable = "TMPDIR"
	// unreachedCauses ends the message about a program that never reached the proxy.
	unreachedCauses = "run as another user, or used a runtime directly instead of through the OpenCL loader"
)

// libraryFolder needs to resolve no link, as Linux gives the executable's real path.
func libraryFolder(executable string) (string, error) {
	return filepath.Join(filepath.Dir(executable), "..", "lib"), nil
}

// loaderEnvironment gives this process's environment, changed so that the OpenCL loader sees the proxy alone.
// ocl-icd loads OCL_ICD_VENDORS as a library. Khronos's loader finds no folder there, and loads OCL_ICD_FILENAMES.
func loaderEnvironment(proxy string) []string {
	env := redirect(os.Environ(), "OCL_ICD_VENDORS", settings.RunVendors, proxy)
	env = redirect(env, "OCL_ICD_FILENAMES", settings.RunFilenames, proxy)
	if settings.Getenv(settings.InspectVariable) == "" {
		env = append(env, settings.InspectVariable+"=1")
	}
	chosen, _ := settings.Read() // the proxy reports bad values
	libraries := loader.Libraries(loader.Host("").Vendors(chosen))
	return append(env, settings.RunLibraries+"="+strings.Join(libraries, string(os.PathListSeparator)))
}

// redirect points variable at the proxy, and keeps its previous value in saved. Of two entries, os/exec takes the later.
func redirect(env []string, variable, saved, proxy string) []string {
	switch previous, isSet := os.LookupEnv(variable); {
	case !isSet:
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, saved+"=") })
	case filepath.Base(previous) == edgeLibrary && len(filepath.SplitList(previous)) == 1:
		// An outer run has already saved the user's value.
	default:
		env = append(env, saved+"="+previous)
	}
	return append(env, variable+"="+proxy)
}
