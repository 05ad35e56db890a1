package doctor

import (
	"fmt"
	"slices"
	"strings"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/loader"
)

// Fixes.
const (
	getLoader  = "install ocl-icd (Debian: ocl-icd-libopencl1), and see that LD_LIBRARY_PATH puts no other libOpenCL.so.1 first"
	getDriver  = "install the device's OpenCL driver, or PoCL for the CPU (Debian: pocl-opencl-icd)"
	findDevice = "if its hardware is here, check the kernel module and your access to /dev/dri or /dev/kfd; rusticl needs RUSTICL_ENABLE"
	activate   = "run `oclproxy install` (again, if a driver was added or upgraded), or start programs with `oclproxy run`"
	loadLayer  = "set OPENCL_LAYER_PATH to the layers folder (ocl-icd reads it from 2.3.2 on), or run `oclproxy install` without --layer"
)

func vendorLists(host loader.Host) string { return strings.Join(host.Paths(), " or ") }

func listing(source loader.Source) string { return source.File }

func isInstalledAsLayer(host loader.Host) bool {
	return slices.ContainsFunc(host.Paths(), install.HasLayer)
}

func (d *Doctor) checkLoaderKind(host loader.Host) {
	switch {
	case host.Reads("OCL_ICD_PLATFORM_SORT"):
		d.line("ok", string(host)+" is ocl-icd")
	case host.Reads("OCL_ICD_FILENAMES"):
		d.line("ok", string(host)+" is Khronos's loader")
	default:
		d.problem(string(host)+" is neither ocl-icd nor Khronos's loader, and may never load the proxy", getLoader)
	}
}

func (d *Doctor) explainBypass(host loader.Host) {
	for _, variable := range []string{"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OCL_ICD_FILENAMES"} {
		value := host.Getenv(variable)
		if _, notInstalled := loader.ReadRecord(value); value != "" && notInstalled != nil && !loader.IsProxy(value) {
			d.problem(fmt.Sprintf("%s=%s leads the loader past a proxy that is installed elsewhere", variable, value),
				"unset "+variable+", or give its folder to `oclproxy install --vendors-dir`")
		}
	}
}

func (d *Doctor) checkExit(loader.Host) {
	chosen, _ := settings.Read()
	switch _, err := d.ask(askExit, ""); {
	case err != nil:
		d.problem("exit ordering is not available, so nothing is torn down at exit: "+err.Error(),
			"use glibc and let sandboxes allow process_vm_readv, or call clDetachOCLPROXY before exit")
	case chosen.Observe:
		d.problem("exit ordering is available, but "+settings.ObserveVariable+" turns it off", "unset "+settings.ObserveVariable)
	default:
		d.line("ok", "exit ordering is available")
	}
}
