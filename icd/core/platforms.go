package main

import (
	"slices"
	"strconv"
	"strings"

	"oclproxy.example/oclproxy/icd/api"
	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

func platformHandles(c *registry.Caller) (handles []registry.Handle) {
	for i, platform := range proxy.Platforms {
		handles = append(handles, proxy.Root(c, registry.Platform, registry.Runtime(i), registry.Vendor(platform.ID)))
	}
	return handles
}

func (f *frame) listPlatforms() uintptr {
	if f.Args[1] == 0 && f.Args[2] == 0 || f.Args[1] != 0 && f.count(0) == 0 {
		return failure(f.Call, opencl.InvalidValue)
	}
	if !isLayer() {
		noteLoader(f.Site, nil)
	}
	handles := platformHandles(f.caller)
	copy(foreign.Slice[registry.Handle](f.Args[1], f.count(0)), handles)
	foreign.Store(f.Args[2], uint32(len(handles)))
	if len(handles) == 0 {
		return failure(f.Call, opencl.PlatformNotFound)
	}
	return 0
}

// defaultRuntime finds the platform that the loader chose for a call that names none. The loader does not say, since
// it takes each platform to have a table of its own.
func defaultRuntime(c *registry.Caller) (registry.Runtime, opencl.Status) {
	handles, host := platformHandles(c), process.host.Load()
	if len(handles) == 0 {
		return 0, opencl.InvalidPlatform
	}
	if len(handles) > 1 && host != nil {
		chosen, _ := strconv.Atoi(host.Getenv("OCL_ICD_DEFAULT_PLATFORM"))
		if isLayer() { // its platforms are in the loader's order
			return registry.Runtime(min(max(0, chosen), len(handles)-1)), opencl.Success
		}
		listed := host.Platforms()
		if chosen >= 0 && chosen < len(listed) {
			return registry.Runtime(max(0, slices.Index(handles, registry.Handle(listed[chosen])))), opencl.Success
		}
	}
	return 0, opencl.Success
}

func (f *frame) lookUpOnPlatform() uintptr {
	if f.first == nil {
		runtime, status := defaultRuntime(f.caller)
		if f.runtime = runtime; status != opencl.Success {
			return 0
		}
	}
	return lookUp(foreign.String(f.Args[1]), proxy.Platforms[f.runtime:f.runtime+1], (*loader.Platform).Extension)
}

// lookUpAnywhere prefers a platform whose suffix ends the name, as the loader did in choosing the proxy.
func (f *frame) lookUpAnywhere() uintptr {
	name := foreign.String(f.Args[0])
	platforms := slices.DeleteFunc(slices.Clone(proxy.Platforms), func(p *loader.Platform) bool {
		suffix, _ := p.Text(opencl.GetPlatformInfo, opencl.PlatformICDSuffix, p.ID)
		return !strings.HasSuffix(name, suffix)
	})
	return lookUp(name, append(platforms, proxy.Platforms...), (*loader.Platform).LibraryExtension)
}

// lookUp gives the edge's function for a name, if a vendor has the function and the proxy knows what it takes.
func lookUp(name string, platforms []*loader.Platform, ask func(*loader.Platform, string) uintptr) uintptr {
	known := slices.IndexFunc(api.Functions, func(f api.Function) bool { return f.Name == name })
	if known >= 0 && api.Functions[known].Section == api.Own {
		return edge.Entries[known]
	}
	if name == "" || strings.HasPrefix(name, "clIcd") {
		return 0
	}
	offering := slices.IndexFunc(platforms, func(p *loader.Platform) bool { return ask(throughLoader(p), name) != 0 })
	if offering < 0 {
		return 0
	}
	if name == "clGetICDLoaderInfoOCLICD" { // the loader's own, which takes no handle
		return ask(throughLoader(platforms[offering]), name)
	}
	if known < 0 {
		proxy.Log.Once("%s is not available: the proxy does not know its parameters; OCL_PROXY_DISABLE=1 brings it back", name)
		return 0
	}
	if fn := &api.Functions[known]; fn.Until != 0 && extensionVersion(platforms[offering], fn.Section) >= fn.Until {
		known++
	}
	return edge.Entries[known]
}

// extensionVersion gives the version that a platform or one of its devices reports, or the newest if none does.
func extensionVersion(p *loader.Platform, extension string) opencl.Version {
	find := func(f opencl.Function, query opencl.Query, subject uintptr) (opencl.Version, bool) {
		all, _ := loader.Values[opencl.NameVersion](p, f, query, subject)
		i := slices.IndexFunc(all, func(e opencl.NameVersion) bool { return e.String() == extension })
		if i < 0 {
			return 0, false
		}
		return all[i].Version, true
	}
	if version, found := find(opencl.GetPlatformInfo, opencl.PlatformExtensionsWithVersion, p.ID); found {
		return version
	}
	process.runtime.beginLoading()
	defer process.runtime.endLoading()
	for _, device := range p.Devices() {
		if version, found := find(opencl.GetDeviceInfo, opencl.DeviceExtensionsWithVersion, device); found {
			return version
		}
	}
	return ^opencl.Version(0)
}
