package opencl

import "oclproxy.example/oclproxy/internal/foreign"

// Query is the param_name of a clGet...Info call.
type Query uint32

// The queries that the proxy asks or answers.
const (
	PlatformProfile               Query = 0x0900
	PlatformName                  Query = 0x0902
	PlatformVendor                Query = 0x0903
	PlatformVersion               Query = 0x0901
	PlatformExtensions            Query = 0x0904
	PlatformExtensionsWithVersion Query = 0x0907
	PlatformICDSuffix             Query = 0x0920

	DeviceExtensions            Query = 0x1030
	DevicePlatform              Query = 0x1031
	DeviceParent                Query = 0x1042
	DeviceReferenceCount        Query = 0x1047
	DeviceExtensionsWithVersion Query = 0x1060
	DeviceSyncDevices           Query = 0x12AC
	DeviceParentEXT             Query = 0x4054
	DeviceReferenceCountEXT     Query = 0x4057

	ContextReferenceCount Query = 0x1080
	ContextDevices        Query = 0x1081
	ContextProperties     Query = 0x1082
	GLCurrentDevice       Query = 0x2006
	GLDevices             Query = 0x2007

	QueueContext        Query = 0x1090
	QueueDevice         Query = 0x1091
	QueueReferenceCount Query = 0x1092
	QueueProperties     Query = 0x1093
	QueueDeviceDefault  Query = 0x1095

	MemSize           Query = 0x1102
	MemReferenceCount Query = 0x1105
	MemContext        Query = 0x1106
	MemAssociated     Query = 0x1107
	MemProperties     Query = 0x110A
	ImageElementSize  Query = 0x1111
	ImageBuffer       Query = 0x1118
	AllocationDevice  Query = 0x419D

	SamplerReferenceCount Query = 0x1150
	SamplerContext        Query = 0x1151

	ProgramReferenceCount Query = 0x1160
	ProgramContext        Query = 0x1161
	ProgramDevices        Query = 0x1163
	ProgramBinarySizes    Query = 0x1165
	ProgramBinaries       Query = 0x1166
	ProgramBuildLog       Query = 0x1183

	KernelNumArgs           Query = 0x1191
	KernelReferenceCount    Query = 0x1192
	KernelContext           Query = 0x1193
	KernelProgram           Query = 0x1194
	KernelArgTypeName       Query = 0x1198
	KernelArgAddressSpace   Query = 0x1196
	KernelArgName           Query = 0x119A
	KernelWorkGroupSize     Query = 0x11B0
	KernelPreferredMultiple Query = 0x11B3

	EventQueue          Query = 0x11D0
	EventCommandType    Query = 0x11D1
	EventReferenceCount Query = 0x11D2
	EventStatus         Query = 0x11D3
	EventContext        Query = 0x11D4

	ProfilingQueued   Query = 0x1280
	ProfilingEnd      Query = 0x1283
	ProfilingComplete Query = 0x1284

	CommandBufferQueues         Query = 0x1294
	CommandBufferReferenceCount Query = 0x1296
	CommandBufferContext        Query = 0x1299
	CommandQueue                Query = 0x12A0
	CommandCommandBuffer        Query = 0x12A1
	CommandKernel               Query = 0x12A3

	SemaphoreContext        Query = 0x2039
	SemaphoreReferenceCount Query = 0x203A
	SemaphoreProperties     Query = 0x203B
	SemaphoreDevices        Query = 0x2053
)

// Keys of property lists.
const (
	PropertyPlatform = 0x1084
	// Intel's runtime has had two numbers for a memory object's one device.
	PropertyMemDevice, PropertyOldMemDevice = 0x4219, 0x10011
	// These two are followed by a list of devices that ends with zero, not by one value.
	PropertyMemDevices       = 0x2051
	PropertySemaphoreDevices = 0x2053

	PropertyGLContext     = 0x2008
	PropertyD3D9Adapter   = 0x2025
	PropertyD3D9ExAdapter = 0x2026
	PropertyDXVAAdapter   = 0x2027
	PropertyD3D10Device   = 0x4014
	PropertyD3D11Device   = 0x401D
	PropertyVADisplay     = 0x4097
)

// Bits of cl_command_queue_properties and cl_mem_flags.
const (
	QueueOutOfOrder      = 1 << 0
	QueueProfiling       = 1 << 1
	QueueOnDevice        = 1 << 2
	QueueOnDeviceDefault = 1 << 3

	MemUseHostPointer = 1 << 3
)

// Other values.
const (
	AllDevices = 0xFFFFFFFF
	// Complete is the execution status of a command that has succeeded.
	Complete = 0
)

// Version is a cl_version: major, minor and patch in 10, 10 and 12 bits.
type Version uint32

// MakeVersion packs a Version.
func MakeVersion(major, minor, patch uint32) Version {
	return Version(major<<22 | minor<<12 | patch)
}

// NameVersion is a cl_name_version, one entry of a versioned extension list.
type NameVersion struct {
	Version Version
	Name    [64]byte
}

// String gives the name.
func (n *NameVersion) String() string { return foreign.Text(n.Name[:]) }
