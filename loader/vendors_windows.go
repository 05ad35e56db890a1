package loader

import (
	"slices"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// The classes of device whose drivers may name an OpenCL runtime.
var (
	displayAdapters    = windows.GUID{Data1: 0x4d36e968, Data2: 0xe325, Data3: 0x11ce, Data4: [8]byte{0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}}
	softwareComponents = windows.GUID{Data1: 0x5c4c3332, Data2: 0x344d, Data3: 0x483c, Data4: [8]byte{0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}}
)

// registeredVendors lists the DLLs that the registry names, in the order of Khronos's loader.
func registeredVendors() (paths []string) {
	for _, path := range slices.Concat(deviceVendors(&displayAdapters), deviceVendors(&softwareComponents), khronosVendors()) {
		// Two adapters may share a driver.
		if path != "" && !slices.ContainsFunc(paths, func(known string) bool { return strings.EqualFold(known, path) }) {
			paths = append(paths, path)
		}
	}
	return paths
}

// khronosVendors lists the DLLs that are enabled under Khronos's key.
func khronosVendors() (paths []string) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Khronos\OpenCL\Vendors`, registry.QUERY_VALUE)
	if err != nil {
		return nil
	}
	defer key.Close()
	names, _ := key.ReadValueNames(0)
	for _, name := range names {
		if disabled, kind, _ := key.GetIntegerValue(name); kind == registry.DWORD && disabled == 0 {
			paths = append(paths, name)
		}
	}
	return paths
}

// deviceVendors asks for the devices that are present, since the registry keeps the keys of those that have gone.
func deviceVendors(class *windows.GUID) (paths []string) {
	devices, err := windows.SetupDiGetClassDevsEx(class, "", 0, windows.DIGCF_PRESENT, 0, "")
	if err != nil {
		return nil
	}
	defer devices.Close()
	for i := 0; ; i++ {
		device, err := devices.EnumDeviceInfo(i)
		if err != nil {
			return paths
		}
		if !awaitsRestart(device.DevInst) {
			paths = append(paths, driverName(devices, device))
		}
	}
}

// awaitsRestart is true while a device's DLL may be newer than the kernel driver that is running.
func awaitsRestart(device windows.DEVINST) bool {
	const problemNeedRestart = 14
	var status, problem uint32
	_ = windows.CM_Get_DevNode_Status(&status, &problem, device, 0) // a device without a status awaits nothing
	return status&windows.DN_NEED_RESTART != 0 || status&windows.DN_HAS_PROBLEM != 0 && problem == problemNeedRestart
}

func driverName(devices windows.DevInfo, device *windows.DevInfoData) string {
	const value = "OpenCLDriverName"
	handle, err := devices.OpenDevRegKey(device, windows.DICS_FLAG_GLOBAL, 0, windows.DIREG_DRV, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	key := registry.Key(handle)
	defer key.Close()
	// Of a list, the loader reads only the first.
	if names, _, _ := key.GetStringsValue(value); len(names) > 0 {
		return names[0]
	}
	name, _, _ := key.GetStringValue(value)
	return name
}
