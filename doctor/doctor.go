// Package doctor checks a machine's OpenCL, and the proxy's place in it. Only child processes load drivers.
package doctor

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"oclproxy.example/oclproxy/install"
	"oclproxy.example/oclproxy/internal/settings"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/report"
)

// A Doctor prints each finding as it is made.
type Doctor struct {
	Out io.Writer
	// Child is a command that passes its next two arguments to Probe.
	Child []string
	// Timeout is when a child counts as hung.
	Timeout time.Duration
	// Libraries says why the command has no proxy library to offer, if so.
	Libraries error

	problems, working int
}

// Examine runs every check, and reports whether some device ran a kernel.
func (d *Doctor) Examine() bool {
	fmt.Fprintln(d.Out, "Loader")
	host := d.checkLoader()
	fmt.Fprintln(d.Out, "Vendors")
	d.checkVendors(host)
	fmt.Fprintln(d.Out, "Proxy")
	if d.Libraries != nil {
		d.problem("the proxy's libraries cannot be used", d.Libraries.Error())
	}
	if host != "" {
		d.checkProtection(host)
	}
	d.checkExit()
	fmt.Fprintf(d.Out, "Devices that ran a kernel: %d. Problems: %d.\n", d.working, d.problems)
	return d.working > 0
}

func (d *Doctor) line(label, text string) {
	fmt.Fprintf(d.Out, "  %-8s %s\n", label, report.Printable(text))
}

func (d *Doctor) problem(what, fix string) {
	d.problems++
	d.line("PROBLEM", what)
	d.line("", "fix: "+fix)
}

func (d *Doctor) checkLoader() loader.Host {
	const get = "install ocl-icd (Debian: ocl-icd-libopencl1), and see that LD_LIBRARY_PATH puts no other libOpenCL.so.1 first"
	a, err := d.ask(askLoader, "")
	if err != nil {
		d.problem("no OpenCL loader: "+err.Error(), get)
		return ""
	}
	host := loader.Host(a.Loader)
	switch {
	case host.Reads("OCL_ICD_PLATFORM_SORT"):
		d.line("ok", a.Loader+" is ocl-icd")
	case host.Reads("OCL_ICD_FILENAMES"):
		d.line("ok", a.Loader+" is Khronos's loader")
	default:
		d.problem(a.Loader+" is neither ocl-icd nor Khronos's loader, and may never load the proxy", get)
	}
	return host
}

func (d *Doctor) checkVendors(host loader.Host) {
	chosen, complaints := settings.Read()
	for _, complaint := range complaints {
		d.problem(complaint.Error(), "correct the variable or unset it")
	}
	sources := append(loader.Discover(settings.PathList(host.Getenv("OCL_ICD_FILENAMES"))), host.Vendors(chosen)...)
	sources = slices.DeleteFunc(sources, func(s loader.Source) bool { return loader.IsProxy(s.Library) })
	if len(sources) == 0 {
		d.problem("no driver is listed in "+strings.Join(host.Paths(), " or "),
			"install the device's OpenCL driver, or PoCL for the CPU (Debian: pocl-opencl-icd)")
	}
	for _, source := range sources {
		d.checkVendor(source)
	}
}

func (d *Doctor) checkVendor(source loader.Source) {
	if source.Err != nil {
		d.problem(fmt.Sprintf("%s: %v", source.File, source.Err),
			"a vendors folder holds readable .icd files of one line, the driver's library; correct this or remove it")
		return
	}
	name := source.File
	if source.Library != name {
		name += " (" + source.Library + ")"
	}
	if native, narrow := install.Locate(source.Library); native == "" && narrow != "" {
		d.line("note", name+" is for 32-bit programs, which the proxy does not cover")
		return
	}
	alone := settings.VendorsVariable + "=" + source.Library
	a, err := d.ask(askDevices, "", alone)
	switch {
	case err != nil:
		d.problem(fmt.Sprintf("%s does not load: %v", name, err), "reinstall the driver, or remove "+source.File)
	case len(a.Devices) == 0:
		d.problem(name+" offers no device",
			"if its hardware is here, check the kernel module and your access to /dev/dri or /dev/kfd; rusticl needs RUSTICL_ENABLE")
	default:
		d.line("ok", name)
	}
	for i, device := range a.Devices {
		if _, err := d.ask(askKernel, strconv.Itoa(i), alone); err != nil {
			d.problem(fmt.Sprintf("%s cannot run a kernel: %v", device, err),
				"upgrade or reinstall "+source.Library+"; if the machine is only slow, raise --timeout")
			continue
		}
		d.working++
		d.line("ok", device+" ran a kernel")
	}
}

func (d *Doctor) checkProtection(host loader.Host) {
	const activate = "run `oclproxy install` (again, if a driver was added or upgraded), or start programs with `oclproxy run`"
	chosen, _ := settings.Read()
	a, err := d.ask(askPlatforms, "")
	switch direct := strings.Join(a.Direct, ", "); {
	case err != nil:
		d.problem("a program cannot list the platforms: "+err.Error(), "mend or remove the vendors that fail above")
	case chosen.Disable:
		d.problem("the proxy is not active: "+settings.DisableVariable+" is on", "unset "+settings.DisableVariable)
	case len(a.Proxied) == 0 && len(a.Direct) == 0:
		d.problem("the loader lists no platform", "mend the vendors above; if the proxy was moved or removed, run `oclproxy uninstall`")
	case len(a.Proxied) == 0 && slices.ContainsFunc(host.Paths(), install.HasLayer):
		d.problem("the proxy is installed as a layer, but this loader has not loaded it",
			"set OPENCL_LAYER_PATH to the layers folder (ocl-icd reads it from 2.3.2 on), or run `oclproxy install` without --layer")
	case len(a.Proxied) == 0:
		d.problem("the proxy is not active: programs reach "+direct+" directly", activate)
	case len(a.Direct) > 0:
		d.problem("the proxy can be bypassed: programs also reach "+direct+" directly", activate)
	default:
		d.line("ok", "the proxy is active for "+strings.Join(a.Proxied, ", "))
	}
	if len(a.Direct) == 0 || chosen.Disable {
		return
	}
	for _, variable := range []string{"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OCL_ICD_FILENAMES"} {
		value := host.Getenv(variable)
		if _, notInstalled := loader.ReadRecord(value); value != "" && notInstalled != nil && !loader.IsProxy(value) {
			d.problem(fmt.Sprintf("%s=%s leads the loader past a proxy that is installed elsewhere", variable, value),
				"unset "+variable+", or give its folder to `oclproxy install --vendors-dir`")
		}
	}
}

func (d *Doctor) checkExit() {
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
