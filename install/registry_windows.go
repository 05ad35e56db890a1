package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/windows/registry"

	"oclproxy.example/oclproxy/loader"
)

const (
	layersPath = `SOFTWARE\Khronos\OpenCL\Layers`
	// LayersKey has a DWORD for each layer, named by its DLL.
	LayersKey = `HKLM\` + layersPath
	// nearestVendors is a priority. Khronos's loader stacks layers on the vendors in rising order.
	nearestVendors = 0

	// LegacyTermination keeps Khronos's loader from refusing calls after its own DllMain. Other DLLs release later than that.
	LegacyTermination = "OCL_ICD_FORCE_LEGACY_TERMINATION"
)

type layer struct {
	library string
	// counts is false for a value that the loader skips.
	counts   bool
	priority uint64
}

func readLayers() (layers []layer, _ error) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, layersPath, registry.QUERY_VALUE)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	if err == nil {
		defer key.Close()
		names, err = key.ReadValueNames(0)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", LayersKey, err)
	}
	for _, name := range names {
		priority, kind, _ := key.GetIntegerValue(name)
		layers = append(layers, layer{name, kind == registry.DWORD, priority})
	}
	return layers, nil
}

// Installed gives the copy of the proxy that the loader finds in the registry, or nothing.
func Installed() string {
	layers, _ := readLayers()
	for _, l := range layers {
		if l.counts && loader.IsProxy(l.library) {
			if _, err := os.Stat(l.library); err == nil {
				return l.library
			}
		}
	}
	return ""
}

// Install plans to make a proxy the layer nearest the vendors, in place of any other copy. Unless forced, it refuses DLLs
// that other users could replace, since elevated programs and services load them too.
func Install(proxy, core string, force bool) (*Plan, error) {
	p := &Plan{}
	if err := checkGuarded(proxy, core); err != nil && !force {
		return nil, fmt.Errorf("%w, and every user's OpenCL programs would run what is put there: "+
			"copy oclproxy's folder into Program Files and use that copy, or add --force", err)
	} else if err != nil {
		p.note("%v", err)
	}
	if !isPublic(proxy) || !isPublic(core) {
		p.note("other users cannot read oclproxy's DLLs, so their programs will run unprotected; a copy in Program Files would serve all")
	}
	layers, err := readLayers()
	if err != nil {
		return nil, err
	}
	// The old copy goes first, so that no program gets two.
	p.removeCopies(layers, proxy)
	if !slices.ContainsFunc(layers, func(l layer) bool {
		return strings.EqualFold(l.library, proxy) && l.counts && l.priority == nearestVendors
	}) {
		p.change(func(key registry.Key) error { return key.SetDWordValue(proxy, nearestVendors) }, "add %s to %s", proxy, LayersKey)
	}
	for _, l := range layers {
		if l.counts && l.priority == nearestVendors && !loader.IsProxy(l.library) {
			p.note("%s has priority %d too, and may come between the proxy and the vendors; give it a higher number", l.library, l.priority)
		}
	}
	if os.Getenv(LegacyTermination) == "" {
		p.note("a recent Khronos loader refuses releases late in a process's termination; `setx /m %s 1` lets them reach the proxy",
			LegacyTermination)
	}
	return p, nil
}

// Uninstall plans to take every copy of the proxy out of the registry.
func Uninstall() (*Plan, error) {
	layers, err := readLayers()
	p := &Plan{}
	p.removeCopies(layers, "")
	return p, err
}

func (p *Plan) removeCopies(layers []layer, keep string) {
	for _, l := range layers {
		if loader.IsProxy(l.library) && !strings.EqualFold(l.library, keep) {
			p.change(func(key registry.Key) error { return key.DeleteValue(l.library) }, "remove %s from %s", l.library, LayersKey)
		}
	}
}

func (p *Plan) change(do func(registry.Key) error, format string, args ...any) {
	p.add(func() error { return withLayersKey(do) }, format, args...)
}

func withLayersKey(do func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.LOCAL_MACHINE, layersPath, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return do(key)
}

// prepare checks that the steps are permitted.
func (p *Plan) prepare() (done func(), _ error) {
	if err := withLayersKey(func(registry.Key) error { return nil }); err != nil {
		return nil, fmt.Errorf("cannot change %s (%w): run this as administrator, or protect one program with `oclproxy run`", LayersKey, err)
	}
	return func() {}, nil
}
