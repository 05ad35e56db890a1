// Package doctor checks a machine's OpenCL, and the proxy's place in it. Only child processes load drivers.
package doctor

import (
	"fmt"
	"io"
	"os/exec"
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
	// Start starts a child so that it ends with this process.
	Start func(*exec.Cmd) error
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
	d.checkExit(host)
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
	a, err := d.ask(askLoader, "")
	if err != nil {
		d.problem("no OpenCL loader: "+err.Error(), getLoader)
		return ""
	}
	host := loader.Host(a.Loader)
	d.checkLoaderKind(host)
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
		d.problem("no driver is listed in "+vendorLists(host), getDriver)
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
		d.problem(fmt.Sprintf("%s does not load: %v", name, err), "reinstall the driver, or remove "+listing(source))
	case len(a.Devices) == 0:
		d.problem(name+" offers no device", findDevice)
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
	chosen, _ := settings.Read()
	a, err := d.ask(askPlatforms, "")
	switch direct := strings.Join(a.Direct, ", "); {
	case err != nil:
		d.problem("a program cannot list the platforms: "+err.Error(), "mend or remove the vendors that fail above")
	case chosen.Disable:
		d.problem("the proxy is not active: "+settings.DisableVariable+" is on", "unset "+settings.DisableVariable)
	case len(a.Proxied) == 0 && len(a.Direct) == 0:
		d.problem("the loader lists no platform", "mend the vendors above; if the proxy was moved or removed, run `oclproxy uninstall`")
	case len(a.Proxied) == 0 && isInstalledAsLayer(host):
		d.problem("the proxy is installed as a layer, but this loader has not loaded it", loadLayer)
	case len(a.Proxied) == 0:
		d.problem("the proxy is not active: programs reach "+direct+" directly", activate)
	case len(a.Direct) > 0:
		d.problem("the proxy can be bypassed: programs also reach "+direct+" directly", activate)
	default:
		d.line("ok", "the proxy is active for "+strings.Join(a.Proxied, ", "))
	}
	if len(a.Direct) > 0 && !chosen.Disable {
		d.explainBypass(host)
	}
}
