package doctor

import (
	"os"
	"slices"

	"golang.org/x/sys/windows"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/loader"
)

// Fixes.
const (
	getLoader  = "update the graphics driver, which brings OpenCL.dll, or put a recent build of Khronos's loader beside the program"
	getDriver  = "install the device's driver from its maker, or an OpenCL runtime for the CPU"
	findDevice = "if its hardware is here, see that Device Manager shows it as working"
	activate   = "run `oclproxy install` as administrator, or start programs with `oclproxy run`"
	loadLayer  = "use an OpenCL.dll with layers, and see that this user can read the proxy's DLLs; OCL_ICD_ENABLE_TRACE=1 makes the loader say more"
)

func vendorLists(loader.Host) string { return "the registry" }

func listing(loader.Source) string { return "the registry value or variable that names it" }

func isInstalledAsLayer(loader.Host) bool { return install.Installed() != "" }

func (d *Doctor) checkLoaderKind(host loader.Host) {
	if host.Reads("OPENCL_LAYERS") {
		d.line("ok", string(host)+" has layers")
	} else {
		d.problem(string(host)+" has no layers, and will never load the proxy", getLoader)
	}
}

func (d *Doctor) explainBypass(loader.Host) {
	if windows.GetCurrentProcessToken().IsElevated() {
		d.line("note", "this prompt is elevated, so Khronos's loader ignores OPENCL_LAYERS and `oclproxy run` needs `oclproxy install` first")
	}
}

func (d *Doctor) checkExit(host loader.Host) {
	// These are the loader's own spellings.
	forced := slices.Contains([]string{"1", "T", "true", "True"}, os.Getenv(install.LegacyTermination))
	switch {
	case host == "":
	case forced || !host.Reads(install.LegacyTermination):
		d.line("ok", "the loader passes releases on until the process has ended")
	default:
		d.problem("the loader refuses releases once its own DllMain has run at termination",
			"set "+install.LegacyTermination+"=1, as `oclproxy run` does")
	}
}
