-- Counts on the device. Each event is released by hand, and again by its finalizer once its address has been reused.
local ffi = require("ffi")
ffi.cdef([[
int clGetPlatformIDs(unsigned, void **, unsigned *);
int clGetDeviceIDs(void *, uint64_t, unsigned, void **, unsigned *);
void *clCreateContext(void *, unsigned, void **, void *, void *, int *);
void *clCreateCommandQueue(void *, void *, uint64_t, int *);
void *clCreateBuffer(void *, uint64_t, size_t, void *, int *);
void *clCreateProgramWithSource(void *, unsigned, const char **, size_t *, int *);
int clBuildProgram(void *, unsigned, void **, const char *, void *, void *);
void *clCreateKernel(void *, const char *, int *);
int clSetKernelArg(void *, unsigned, size_t, const void *);
int clEnqueueTask(void *, void *, unsigned, void **, void **);
int clEnqueueReadBuffer(void *, void *, unsigned, size_t, size_t, void *, unsigned, void **, void **);
int clWaitForEvents(unsigned, void **);
int clReleaseEvent(void *);
]])
local cl = ffi.load("libOpenCL.so.1")
local DEVICE_TYPE_ALL, MEM_COPY_HOST_PTR, INVALID_EVENT = 0xFFFFFFFF, 32, -58

-- Compiled traces would be further call sites.
jit.off()

local function ok(status) assert(status == 0, status) end
local function made(handle) return assert(handle ~= nil and handle) end
local function cell(handle) return ffi.new("void *[1]", handle) end

local platform, device, count = cell(nil), cell(nil), ffi.new("int[1]")
ok(cl.clGetPlatformIDs(1, platform, nil))
ok(cl.clGetDeviceIDs(platform[0], DEVICE_TYPE_ALL, 1, device, nil))
local context = made(cl.clCreateContext(nil, 1, device, nil, nil, nil))
local queue = made(cl.clCreateCommandQueue(context, device[0], 0, nil))
local counter = made(cl.clCreateBuffer(context, MEM_COPY_HOST_PTR, 4, count, nil))
local source = "kernel void increment(global int *counter) { *counter += 1; }"
local program = made(cl.clCreateProgramWithSource(context, 1, ffi.new("const char *[1]", { source }), nil, nil))
ok(cl.clBuildProgram(program, 1, device, nil, nil, nil))
local kernel = made(cl.clCreateKernel(program, "increment", nil))
ok(cl.clSetKernelArg(kernel, 0, ffi.sizeof("void *"), cell(counter)))

local refused = 0
local function finalize(event)
    if cl.clReleaseEvent(event[0]) == INVALID_EVENT then refused = refused + 1 end
end

local function step()
    local event = ffi.gc(cell(nil), finalize)
    ok(cl.clEnqueueTask(queue, kernel, 0, nil, event))
    collectgarbage()
    ok(cl.clWaitForEvents(1, event))
    ok(cl.clReleaseEvent(event[0]))
end

for _ = 1, 200 do step() end
collectgarbage()
ok(cl.clEnqueueReadBuffer(queue, counter, 1, 0, 4, count, 0, nil, nil))
print(("counted %d, refused %d"):format(count[0], refused))
