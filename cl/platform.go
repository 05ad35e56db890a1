package cl

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// Platform is one vendor's OpenCL.
type Platform struct {
	Name, Vendor, Version, Profile string
	Extensions                     []string

	runtime registry.Runtime
	devices func() []*Device
}

// Platforms lists the platforms. It loads the vendors' runtimes the first time, and gives [ErrNoDriver] if there is none.
func Platforms() ([]*Platform, error) {
	all, err := platforms()
	return append([]*Platform(nil), all...), err
}

var platforms = sync.OnceValues(func() (all []*Platform, _ error) {
	broken := loadVendors()
	for i, vendor := range proxy().Platforms {
		text := func(name opencl.Query) string {
			answer, _ := vendor.Text(opencl.GetPlatformInfo, name, vendor.ID)
			return answer
		}
		p := &Platform{
			Name: text(opencl.PlatformName), Vendor: text(opencl.PlatformVendor), Version: text(opencl.PlatformVersion),
			Profile: text(opencl.PlatformProfile), Extensions: strings.Fields(text(opencl.PlatformExtensions)),
			runtime: registry.Runtime(i),
		}
		// Oclgrind is not thread-safe, and this package calls from goroutines of its own.
		if p.Name == "Oclgrind" {
			vendor.Serialize()
		}
		p.devices = sync.OnceValue(func() []*Device { return p.listDevices(vendor) })
		all = append(all, p)
	}
	if len(all) == 0 {
		return nil, errors.Join(append([]error{ErrNoDriver}, broken...)...)
	}
	return all, nil
})

func (p *Platform) listDevices(vendor *loader.Platform) (devices []*Device) {
	defer guardSignals()()
	c := begin(opencl.GetDeviceIDs)
	defer c.end()
	for _, id := range vendor.Devices() {
		d := &Device{Platform: p, DeviceInfo: readDeviceInfo(vendor, id)}
		d.node = &node{what: "device", handle: c.Root(c.caller, registry.Device, p.runtime, registry.Vendor(id))}
		d.node.closer = func() error { return nil }
		devices = append(devices, d)
	}
	return devices
}

// Devices lists the platform's devices of some types. There may be none.
func (p *Platform) Devices(types DeviceType) (devices []*Device) {
	for _, d := range p.devices() {
		if d.Type&types != 0 {
			devices = append(devices, d)
		}
	}
	return devices
}

// Devices lists every platform's devices of some types. It gives [ErrDeviceNotFound] if there is none.
func Devices(types DeviceType) (devices []*Device, _ error) {
	all, err := platforms()
	if err != nil {
		return nil, err
	}
	for _, p := range all {
		devices = append(devices, p.Devices(types)...)
	}
	if len(devices) == 0 {
		return nil, &Error{Call: opencl.GetDeviceIDs.String(), Err: fmt.Errorf("%w: none is of type %v", ErrDeviceNotFound, types)}
	}
	return devices, nil
}
