package cl_test

import (
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"oclproxy.example/oclproxy/cl"
)

func TestPlatformsAndDevices(t *testing.T) {
	p, d := must(cl.Platforms())[0], firstDevice()
	expect(t, p.Devices(d.Type)[0] == d && d.Platform == p, true)
	expectText(t, p.Version, "OpenCL ")
	expectText(t, d.Version, "OpenCL ")
	expect(t, len(d.MaxWorkItemSizes), 3)
	const maxComputeUnits = 0x1002
	expect(t, must(cl.QueryDevice[uint32](d, maxComputeUnits)), []uint32{uint32(d.MaxComputeUnits)})
	expectError(t, errorOf(cl.QueryDevice[*int32](d, maxComputeUnits)), cl.ErrInvalidValue)
	expectError(t, errorOf(cl.Devices(0)), cl.ErrDeviceNotFound)
	expectError(t, errorOf(cl.NewContext()), cl.ErrInvalidValue)
}

func TestSubDevices(t *testing.T) {
	parts, err := firstDevice().Partition(1)
	if firstDevice().MaxSubDevices < 2 {
		expect(t, err != nil || len(parts) == 1, true)
		return
	}
	check(err)
	expect(t, parts[0].MaxComputeUnits, 1)
	gpu := must(cl.NewContext(parts[0]))
	expect(t, gpu.Devices()[0].Parent == firstDevice(), true)
	// Each would wait for the other to close.
	expectError(t, gpu.Scope().Own(parts[0]), cl.ErrInvalidValue)
	for _, part := range parts {
		check(part.Close())
	}
	expectError(t, errorOf(gpu.NewQueue(nil)), cl.ErrClosed)
}

func expectAdds(t *testing.T, gpu *cl.Context, q *cl.Queue, p *cl.Program) {
	t.Helper()
	b := ints(gpu, 1, 2)
	check(must(p.Kernel("add")).Launch(q, cl.Items(2), b.Arg(), cl.Value[int32](3)))
	expect(t, contents(q, b), []int32{4, 5})
}

func TestProgramFromBinaries(t *testing.T) {
	gpu, q := open(t)
	p := must(gpu.NewProgramFromBinaries(must(must(gpu.Build(addSource)).Binaries())))
	check(p.Build())
	expectAdds(t, gpu, q, p)
	expectError(t, errorOf(gpu.NewProgramFromBinaries(nil)), cl.ErrInvalidValue)
}

func TestProgramFromIL(t *testing.T) {
	gpu, _ := open(t)
	p, err := gpu.NewProgramFromIL(emptyKernelInSPIRV())
	if len(firstDevice().ILVersions) == 0 {
		expectText(t, err.Error(), "clCreateProgramWithIL")
		return
	}
	check(err)
	check(p.Build())
	expect(t, must(p.Kernel("k")).Name(), "k")
}

func emptyKernelInSPIRV() (module []byte) {
	for _, word := range []uint32{
		0x07230203, 0x10000, 0, 5, 0, // the header
		2<<16 | 17, 4, 2<<16 | 17, 6, // OpCapability Addresses and Kernel
		3<<16 | 14, 2, 2, // OpMemoryModel Physical64 OpenCL
		4<<16 | 15, 6, 3, 'k', // OpEntryPoint
		2<<16 | 19, 1, 3<<16 | 33, 2, 1, // OpTypeVoid, OpTypeFunction
		5<<16 | 54, 1, 3, 0, 2, 2<<16 | 248, 4, 1<<16 | 253, 1<<16 | 56, // OpFunction, OpLabel, OpReturn, OpFunctionEnd
	} {
		module = append(module, byte(word), byte(word>>8), byte(word>>16), byte(word>>24))
	}
	return module
}

func TestCompileAndLink(t *testing.T) {
	gpu, q := open(t)
	header := must(gpu.NewProgram(`int sum(int a, int b);`))
	// A signed sum would need a newer SPIR-V than the other half, and rusticl will not link two versions.
	library := must(gpu.NewProgram(`int sum(int a, int b) { return (uint)a OP (uint)b; }`))
	user := must(gpu.NewProgram(`#include "sum.h"
		kernel void add(global int *v, int n) { v[get_global_id(0)] = sum(v[get_global_id(0)], n); }`))
	check(library.Compile(nil, "-DOP=+"))
	check(user.Compile(map[string]*cl.Program{"sum.h": header}))
	expectAdds(t, gpu, q, must(gpu.Link([]*cl.Program{user, library})))
}

func TestAFailedBuildCarriesItsLog(t *testing.T) {
	gpu, _ := open(t)
	p := must(gpu.NewProgram(`kernel void k(global int *v) { *v = nonesuch; }`))
	err := p.Build()
	expectError(t, err, cl.ErrBuildProgramFailure)
	expectText(t, err.Error(), "clBuildProgram", "nonesuch")
	failure, _ := errors.AsType[*cl.Error](err)
	expect(t, must(p.Log()), failure.Log)
}

func TestGridsLocalMemoryAndLargeValues(t *testing.T) {
	gpu, q := open(t)
	k := must(must(gpu.Build(`kernel void k(global int *v, local int *room, int8 n) {
		*room = n.s7;
		v[get_global_id(0)] = *room + get_local_size(0);
	}`)).Kernel("k"))
	b := ints(gpu, 0, 0, 0)
	check(k.Launch(q, cl.Items(2).InGroups(1).From(1), b.Arg(), cl.Local[int32](1), cl.Value([8]int32{7: 40})))
	expect(t, contents(q, b), []int32{0, 41, 41})
	expect(t, k.Parameters(), []string{"v", "room", "n"})
	expect(t, must(k.WorkGroupSize(q.Device())) >= must(k.PreferredWorkGroupSizeMultiple(q.Device())), true)
}

func TestLaunchChecksItsArguments(t *testing.T) {
	gpu, q := open(t)
	add, b, n, one := addKernel(gpu), ints(gpu, 0), cl.Value[int32](1), cl.Items(1)
	expectError(t, add.Launch(q, one, b.Arg()), cl.ErrInvalidKernelArgs)
	expectError(t, add.Launch(q, one, cl.Value[int64](1), n), cl.ErrInvalidArgValue)
	expectError(t, add.Launch(q, one, b.Arg(), b.Arg()), cl.ErrInvalidArgValue)
	expectError(t, add.Launch(q, one, b.Arg(), cl.Value(1)), cl.ErrInvalidValue)
	expectError(t, add.Launch(q, cl.Items(-1), b.Arg(), n), cl.ErrInvalidValue)
	expectError(t, add.Launch(q, one.InGroups(1, 1), b.Arg(), n), cl.ErrInvalidWorkDimension)
	expectError(t, errorOf(must(gpu.Build(addSource)).Kernel("other")), cl.ErrInvalidKernelName)
}

func TestConcurrentLaunchesOfOneKernel(t *testing.T) {
	gpu, _ := open(t)
	add := addKernel(gpu)
	var workers sync.WaitGroup
	for n := range int32(8) {
		workers.Go(func() {
			q, b := must(gpu.NewQueue(nil)), ints(gpu, 0)
			for range 50 {
				check(add.Launch(q, cl.Items(1), b.Arg(), cl.Value(n)))
			}
			expect(t, contents(q, b), []int32{50 * n})
		})
	}
	workers.Wait()
}

func TestALaunchAllocatesNothing(t *testing.T) {
	gpu, q := open(t)
	add, b := addKernel(gpu), ints(gpu, 0)
	launch := func() { check(add.Launch(q, cl.Items(1), b.Arg(), cl.Value[int32](1))) }
	allocations := testing.AllocsPerRun(200, launch)
	expect(t, contents(q, b), []int32{201})
	// Under the race detector a sync.Pool drops things at random.
	if build, _ := debug.ReadBuildInfo(); !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		expect(t, allocations, 0)
	}
}
