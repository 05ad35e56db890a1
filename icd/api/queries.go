package api

import (
	"oclproxy.example/oclproxy/internal/opencl"
	"oclproxy.example/oclproxy/registry"
)

// Answer is the shape of a query's result.
type Answer uint8

// The shapes that the core must rewrite.
const (
	Handles Answer = iota
	ReferenceCount
	PropertyList
	ExtensionNames
	ExtensionVersions
)

// Query says how to rewrite an answer.
type Query struct {
	Answer Answer
	Kinds  registry.Kinds // of Handles
}

// Queries has every query whose answer the program may not see as the driver gave it.
var Queries = map[opencl.Query]Query{
	opencl.PlatformExtensions:            {Answer: ExtensionNames},
	opencl.DeviceExtensions:              {Answer: ExtensionNames},
	opencl.PlatformExtensionsWithVersion: {Answer: ExtensionVersions},
	opencl.DeviceExtensionsWithVersion:   {Answer: ExtensionVersions},

	opencl.ContextProperties:   {Answer: PropertyList},
	opencl.MemProperties:       {Answer: PropertyList},
	opencl.SemaphoreProperties: {Answer: PropertyList},

	opencl.DeviceReferenceCount:        {Answer: ReferenceCount},
	opencl.DeviceReferenceCountEXT:     {Answer: ReferenceCount},
	opencl.ContextReferenceCount:       {Answer: ReferenceCount},
	opencl.QueueReferenceCount:         {Answer: ReferenceCount},
	opencl.MemReferenceCount:           {Answer: ReferenceCount},
	opencl.SamplerReferenceCount:       {Answer: ReferenceCount},
	opencl.ProgramReferenceCount:       {Answer: ReferenceCount},
	opencl.KernelReferenceCount:        {Answer: ReferenceCount},
	opencl.EventReferenceCount:         {Answer: ReferenceCount},
	opencl.CommandBufferReferenceCount: {Answer: ReferenceCount},
	opencl.SemaphoreReferenceCount:     {Answer: ReferenceCount},

	opencl.DevicePlatform: {Kinds: registry.Platform.Set()},

	opencl.DeviceParent:      {Kinds: registry.Devices},
	opencl.DeviceParentEXT:   {Kinds: registry.Devices},
	opencl.DeviceSyncDevices: {Kinds: registry.Devices},
	opencl.ContextDevices:    {Kinds: registry.Devices},
	opencl.GLCurrentDevice:   {Kinds: registry.Devices},
	opencl.GLDevices:         {Kinds: registry.Devices},
	opencl.QueueDevice:       {Kinds: registry.Devices},
	opencl.ProgramDevices:    {Kinds: registry.Devices},
	opencl.SemaphoreDevices:  {Kinds: registry.Devices},
	opencl.AllocationDevice:  {Kinds: registry.Devices},

	opencl.QueueContext:         {Kinds: registry.Context.Set()},
	opencl.MemContext:           {Kinds: registry.Context.Set()},
	opencl.SamplerContext:       {Kinds: registry.Context.Set()},
	opencl.ProgramContext:       {Kinds: registry.Context.Set()},
	opencl.KernelContext:        {Kinds: registry.Context.Set()},
	opencl.EventContext:         {Kinds: registry.Context.Set()},
	opencl.CommandBufferContext: {Kinds: registry.Context.Set()},
	opencl.SemaphoreContext:     {Kinds: registry.Context.Set()},

	opencl.QueueDeviceDefault:  {Kinds: registry.Queue.Set()},
	opencl.EventQueue:          {Kinds: registry.Queue.Set()},
	opencl.CommandBufferQueues: {Kinds: registry.Queue.Set()},
	opencl.CommandQueue:        {Kinds: registry.Queue.Set()},

	opencl.MemAssociated:        {Kinds: registry.Memory},
	opencl.ImageBuffer:          {Kinds: registry.Memory},
	opencl.KernelProgram:        {Kinds: registry.Program.Set()},
	opencl.CommandKernel:        {Kinds: registry.Kernel.Set()},
	opencl.CommandCommandBuffer: {Kinds: registry.CommandBuffer.Set()},
}
