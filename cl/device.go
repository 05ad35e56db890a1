package cl

import (
	"errors"
	"reflect"
	"strconv"
	"strings"

	"oclproxy.example/oclproxy/internal/foreign"
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/loader"
	"oclproxy.example/oclproxy/registry"
)

// DeviceType is a set of sorts of device.
type DeviceType uint64

// The sorts of device.
const (
	CPU DeviceType = 1 << (iota + 1)
	GPU
	Accelerator
	Custom

	AnyDevice = CPU | GPU | Accelerator | Custom
)

func (t DeviceType) String() string {
	var names []string
	for i, name := range []string{"CPU", "GPU", "accelerator", "custom"} {
		if t&(CPU<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// Device is a root device, which needs no closing, or a part of one.
type Device struct {
	resource
	DeviceInfo
	Platform *Platform
	// Parent is nil for a root device.
	Parent *Device
}

// DeviceInfo has a device's properties, named as in the specification. One that the device lacks is zero. Sizes are in
// bytes, and the fields that end in Config, Capabilities or Type hold the specification's bits or numbers.
type DeviceInfo struct {
	Type           DeviceType `cl:"1000"`
	Name           string     `cl:"102B"`
	Vendor         string     `cl:"102C"`
	DriverVersion  string     `cl:"102D"`
	Profile        string     `cl:"102E"`
	Version        string     `cl:"102F"`
	OpenCLCVersion string     `cl:"103D"`
	Extensions     []string   `cl:"1030"`
	BuiltInKernels []string   `cl:"103F"`
	ILVersions     []string   `cl:"105B"`

	Available              bool `cl:"1027"`
	CompilerAvailable      bool `cl:"1028"`
	LinkerAvailable        bool `cl:"103E"`
	EndianLittle           bool `cl:"1026"`
	ErrorCorrectionSupport bool `cl:"1024"`
	HostUnifiedMemory      bool `cl:"1035"`
	ImageSupport           bool `cl:"1016"`

	AddressBits              int   `cl:"100D"`
	MaxClockFrequency        int   `cl:"100C"`
	MaxComputeUnits          int   `cl:"1002"`
	MaxSubDevices            int   `cl:"1043"`
	MaxWorkGroupSize         int   `cl:"1004"`
	MaxWorkItemSizes         []int `cl:"1005"`
	MaxParameterSize         int   `cl:"1017"`
	MaxConstantArgs          int   `cl:"1021"`
	MaxReadImageArgs         int   `cl:"100E"`
	MaxWriteImageArgs        int   `cl:"100F"`
	MaxSamplers              int   `cl:"1018"`
	ProfilingTimerResolution int   `cl:"1025"`

	GlobalMemSize          int `cl:"101F"`
	GlobalMemCacheSize     int `cl:"101E"`
	GlobalMemCachelineSize int `cl:"101D"`
	GlobalMemCacheType     int `cl:"101C"`
	LocalMemSize           int `cl:"1023"`
	LocalMemType           int `cl:"1022"`
	MaxMemAllocSize        int `cl:"1010"`
	MaxConstantBufferSize  int `cl:"1020"`
	// MemBaseAddrAlign is in bits.
	MemBaseAddrAlign int `cl:"1019"`

	Image2DMaxWidth    int `cl:"1011"`
	Image2DMaxHeight   int `cl:"1012"`
	Image3DMaxWidth    int `cl:"1013"`
	Image3DMaxHeight   int `cl:"1014"`
	Image3DMaxDepth    int `cl:"1015"`
	ImageMaxBufferSize int `cl:"1040"`
	ImageMaxArraySize  int `cl:"1041"`

	SingleFPConfig        uint64 `cl:"101B"`
	DoubleFPConfig        uint64 `cl:"1032"`
	HalfFPConfig          uint64 `cl:"1033"`
	ExecutionCapabilities uint64 `cl:"1029"`
	SVMCapabilities       uint64 `cl:"1053"`

	PreferredVectorWidth VectorWidths `cl:"1006 1007 1008 1009 1034 100A 100B"`
	NativeVectorWidth    VectorWidths `cl:"1036 1037 1038 1039 103C 103A 103B"`
}

// VectorWidths has a number of elements for each scalar type.
type VectorWidths struct{ Char, Short, Int, Long, Half, Float, Double int }

func readDeviceInfo(platform *loader.Platform, device uintptr) (info DeviceInfo) {
	read := func(query string, into reflect.Value) {
		name, _ := strconv.ParseUint(query, 16, 32)
		answer, _ := loader.Values[byte](platform, opencl.GetDeviceInfo, opencl.Query(name), device)
		var number [1]uint64
		copy(foreign.Bytes(number[:]), answer)
		switch place := into.Addr().Interface().(type) {
		case *string:
			*place = strings.TrimSpace(foreign.Text(answer))
		case *[]string:
			*place = strings.Fields(strings.ReplaceAll(foreign.Text(answer), ";", " "))
		case *[]int:
			*place = make([]int, len(answer)/(strconv.IntSize/8))
			copy(foreign.Bytes(*place), answer)
		case *bool:
			*place = number[0] != 0
		default:
			into.Set(reflect.ValueOf(number[0]).Convert(into.Type()))
		}
	}
	for field, value := range reflect.ValueOf(&info).Elem().Fields() {
		for i, query := range strings.Fields(field.Tag.Get("cl")) {
			if value.Kind() == reflect.Struct {
				read(query, value.Field(i))
			} else {
				read(query, value)
			}
		}
	}
	return info
}

// QueryDevice asks for a property that [DeviceInfo] lacks, by its cl_device_info. T is the type of its elements.
func QueryDevice[T Element](d *Device, name uint32) ([]T, error) {
	if err := checkElement[T](); err != nil {
		return nil, err
	}
	return ask[T](d.base(), opencl.GetDeviceInfo, opencl.Query(name))
}

// Partition splits the device into as many sub-devices as it can, of so many compute units each.
func (d *Device) Partition(computeUnits int) ([]*Device, error) {
	const equally = 0x1086
	c := begin(opencl.CreateSubDevices)
	defer c.end()
	device, properties, count := c.use(d.base()), c.sizes(equally, computeUnits, 0), c.room(1)
	if count[0] = 0; c.do(device, properties, 0, 0, foreign.Address(count)) != nil {
		return nil, c.err
	}
	ids := c.room(int(count[0]))
	if c.do(device, properties, count[0], foreign.Address(ids), 0) != nil {
		return nil, c.err
	}
	var parts []*Device
	for _, id := range ids {
		part := &Device{Platform: d.Platform, Parent: d, DeviceInfo: readDeviceInfo(c.platform, id)}
		if part.open(c, c.adopt(id, registry.Spec{Kind: registry.SubDevice}), &node{}, d.base()) != nil {
			for _, made := range parts {
				c.err = errors.Join(c.err, made.Close())
			}
			return nil, c.err
		}
		parts = append(parts, part)
	}
	return parts, nil
}
