/* Handles in queries, property lists, structures and kernel arguments. The proxy must not change the output. */
#include "transcript.h"

static void devices(void) {
    session s = open_named_session();
    ASK(clGetDeviceInfo, s.device, CL_DEVICE_PLATFORM);
    ASK(clGetDeviceInfo, s.device, CL_DEVICE_PARENT_DEVICE);
    SHOW(clRetainDevice(s.device));
    ASK(clGetDeviceInfo, s.device, CL_DEVICE_REFERENCE_COUNT);
    for (int i = 0; i < 3; i++) SHOW(clReleaseDevice(s.device));

    cl_device_id found[4] = {0};
    cl_uint count = 0;
    SHOW(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, COUNT(found), found, &count));
    SHOW(count);
    SHOW_HANDLE(found[0]);
    SHOW_HANDLE(found[3]);
    close_session(s);
}

static void sub_devices(void) {
    session s = open_named_session();
    NEEDS(device_number(s, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1);
    NAMED(part, sub_device(s));
    ASK(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE);
    ASK(clGetDeviceInfo, part, CL_DEVICE_PLATFORM);
    OK(clRetainDevice(part));
    ASK(clGetDeviceInfo, part, CL_DEVICE_REFERENCE_COUNT);
    OK(clReleaseDevice(part));

    session on_part = {s.platform, part, CREATE(clCreateContext, NULL, 1, &part, NULL, NULL), NULL};
    on_part.queue = CREATE(clCreateCommandQueue, on_part.context, part, 0);
    ASK(clGetContextInfo, on_part.context, CL_CONTEXT_DEVICES);
    ASK(clGetCommandQueueInfo, on_part.queue, CL_QUEUE_DEVICE);
    close_session(on_part);
    OK(clReleaseDevice(part));
    close_session(s);
}

static void contexts(void) {
    session s = open_named_session();
    ASK(clGetContextInfo, s.context, CL_CONTEXT_DEVICES);
    ASK(clGetContextInfo, s.context, CL_CONTEXT_PROPERTIES);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)s.platform, 0};
    cl_context listed = CREATE(clCreateContext, properties, 1, &s.device, NULL, NULL);
    cl_context typed = CREATE(clCreateContextFromType, properties, CL_DEVICE_TYPE_ALL, NULL, NULL);
    SHOW_HANDLE((void *)properties[1]);
    ASK(clGetContextInfo, listed, CL_CONTEXT_PROPERTIES);
    ASK(clGetContextInfo, typed, CL_CONTEXT_PROPERTIES);
    ASK(clGetContextInfo, typed, CL_CONTEXT_DEVICES);
    OK(clReleaseContext(listed));
    OK(clReleaseContext(typed));
    close_session(s);
}

static void queues(void) {
    session s = open_named_session();
    ASK(clGetCommandQueueInfo, s.queue, CL_QUEUE_CONTEXT);
    ASK(clGetCommandQueueInfo, s.queue, CL_QUEUE_DEVICE);
    NEEDS(speaks_opencl_3(s));
    const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue other = CREATE(clCreateCommandQueueWithProperties, s.context, s.device, profiling);
    ASK(clGetCommandQueueInfo, other, CL_QUEUE_PROPERTIES_ARRAY);
    ASK(clGetCommandQueueInfo, other, CL_QUEUE_DEVICE_DEFAULT);
    OK(clReleaseCommandQueue(other));
    close_session(s);
}

static void device_queues(void) {
    session s = open_named_session();
    NEEDS(speaks_opencl_3(s) && device_number(s, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES));
    const cl_queue_properties by_default[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
    NAMED(on_device, CREATE(clCreateCommandQueueWithProperties, s.context, s.device, by_default));
    cl_command_queue again = CREATE(clCreateCommandQueueWithProperties, s.context, s.device, by_default);
    SHOW_HANDLE(again);
    ASK(clGetCommandQueueInfo, on_device, CL_QUEUE_REFERENCE_COUNT);
    ASK(clGetCommandQueueInfo, s.queue, CL_QUEUE_DEVICE_DEFAULT);
    SHOW(clSetDefaultDeviceCommandQueue(s.context, s.device, on_device));

    cl_program program = build_program(s,
        "kernel void parent(global int *out, queue_t queue) {"
        "    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ *out = 7; });"
        "}", "-cl-std=CL2.0");
    cl_kernel kernel = CREATE(clCreateKernel, program, "parent");
    cl_mem out = int_buffer(s, 0);
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    OK(clSetKernelArg(kernel, 1, sizeof on_device, &on_device));
    OK(LAUNCH(s.queue, kernel, NULL));
    EXPECT(read_int(s, out), 7);
    OK(clReleaseCommandQueue(again));
    OK(clReleaseCommandQueue(on_device));
    close_session(s);
}

#define COUNTS(kind, object, name)                 \
    do {                                           \
        ASK(clGet##kind##Info, object, name);      \
        OK(clRetain##kind(object));                \
        OK(clRetain##kind(object));                \
        ASK(clGet##kind##Info, object, name);      \
        OK(clRelease##kind(object));               \
        OK(clRelease##kind(object));               \
        ASK(clGet##kind##Info, object, name);      \
    } while (0)

static void reference_counts(void) {
    session s = open_named_session();
    cl_mem buffer = int_buffer(s, 0);
    cl_program program = build_program(s, INCREMENT_SOURCE, NULL);
    cl_kernel kernel = CREATE(clCreateKernel, program, "increment");
    cl_sampler sampler = CREATE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    cl_event event = CREATE(clCreateUserEvent, s.context);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    COUNTS(Context, s.context, CL_CONTEXT_REFERENCE_COUNT);
    COUNTS(CommandQueue, s.queue, CL_QUEUE_REFERENCE_COUNT);
    COUNTS(MemObject, buffer, CL_MEM_REFERENCE_COUNT);
    COUNTS(Program, program, CL_PROGRAM_REFERENCE_COUNT);
    COUNTS(Kernel, kernel, CL_KERNEL_REFERENCE_COUNT);
    COUNTS(Sampler, sampler, CL_SAMPLER_REFERENCE_COUNT);
    COUNTS(Event, event, CL_EVENT_REFERENCE_COUNT);

    OK(clSetUserEventStatus(event, CL_COMPLETE));
    OK(clReleaseEvent(event));
    OK(clReleaseSampler(sampler));
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    OK(clReleaseMemObject(buffer));
    ASK(clGetContextInfo, s.context, CL_CONTEXT_REFERENCE_COUNT);
    close_session(s);
}

static void sub_buffers(void) {
    session s = open_named_session();
    cl_int values[2048] = {[1024] = 5};
    NAMED(whole, CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof values, values));
    const cl_buffer_region second_half = {sizeof values / 2, sizeof values / 2};
    cl_mem half = CREATE(clCreateSubBuffer, whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &second_half);
    ASK(clGetMemObjectInfo, whole, CL_MEM_CONTEXT);
    ASK(clGetMemObjectInfo, whole, CL_MEM_ASSOCIATED_MEMOBJECT);
    ASK(clGetMemObjectInfo, whole, CL_MEM_PROPERTIES);
    ASK(clGetMemObjectInfo, half, CL_MEM_CONTEXT);
    OK(clReleaseMemObject(whole));
    ASK(clGetMemObjectInfo, half, CL_MEM_ASSOCIATED_MEMOBJECT);
    EXPECT(read_int(s, half), 5);
    OK(clReleaseMemObject(half));
    close_session(s);
}

static void mappings(void) {
    session s = open_named_session();
    cl_mem buffer = int_buffer(s, 3);
    cl_int *mapped[2];
    for (int i = 0; i < 2; i++)
        mapped[i] = CREATE(clEnqueueMapBuffer, s.queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(cl_int), 0, NULL, NULL);
    EXPECT(*mapped[1], 3);
    ASK(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT);
    for (int i = 0; i < 2; i++) SHOW(clEnqueueUnmapMemObject(s.queue, buffer, mapped[i], 0, NULL, NULL));
    SHOW(clEnqueueMigrateMemObjects(s.queue, 1, &buffer, 0, 0, NULL, NULL));
    OK(clFinish(s.queue));
    OK(clReleaseMemObject(buffer));
    close_session(s);
}

static const cl_image_format four_ints = {CL_RGBA, CL_UNSIGNED_INT32};

static void image_from_buffer(void) {
    session s = open_named_session();
    cl_uint pixels[64] = {9};
    NAMED(storage, CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels));
    cl_image_desc row = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 16, .buffer = storage};
    cl_mem image = CREATE(clCreateImage, s.context, CL_MEM_READ_WRITE, &four_ints, &row, NULL);
    SHOW_HANDLE(row.buffer);
    ASK(clGetImageInfo, image, CL_IMAGE_BUFFER);
    ASK(clGetMemObjectInfo, image, CL_MEM_ASSOCIATED_MEMOBJECT);
    OK(clReleaseMemObject(image));
    OK(clReleaseMemObject(storage));
    close_session(s);
}

static void sampler_argument(void) {
    session s = open_named_session();
    cl_uint pixels[2][4] = {{10}, {20}};
    const cl_image_desc pair = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    cl_mem image = CREATE(clCreateImage, s.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &four_ints, &pair, pixels);
    cl_sampler sampler = CREATE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    ASK(clGetSamplerInfo, sampler, CL_SAMPLER_CONTEXT);
    cl_mem out = int_buffer(s, 0);
    cl_kernel kernel = build_kernel(s,
        "kernel void sample(global int *out, read_only image2d_t image, sampler_t sampler) {"
        "    *out = read_imageui(image, sampler, (int2)(5, 0)).x;"
        "}", "sample");
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    OK(clSetKernelArg(kernel, 1, sizeof image, &image));
    OK(clSetKernelArg(kernel, 2, sizeof sampler, &sampler));
    OK(LAUNCH(s.queue, kernel, NULL));
    EXPECT(read_int(s, out), 20);
    close_session(s);
}

/* A ulong is as wide as a handle, and may even equal one. */
static void ulong_argument(void) {
    session s = open_named_session();
    cl_mem out = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, sizeof(cl_ulong), NULL);
    cl_kernel kernel = build_kernel(s, "kernel void echo(global ulong *out, ulong value) { *out = value; }", "echo");
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    const cl_ulong values[] = {0, 8, 0x0123456789abcdef, CL_ULONG_MAX, (uintptr_t)&s, (uintptr_t)out};
    for (size_t i = 0; i < COUNT(values); i++) {
        cl_ulong echoed;
        OK(clSetKernelArg(kernel, 1, sizeof *values, &values[i]));
        OK(LAUNCH(s.queue, kernel, NULL));
        OK(clEnqueueReadBuffer(s.queue, out, CL_TRUE, 0, sizeof echoed, &echoed, 0, NULL, NULL));
        SHOW(echoed == values[i]);
    }
    close_session(s);
}

static void null_and_local_arguments(void) {
    session s = open_named_session();
    cl_mem out = int_buffer(s, 0), none = NULL, replaced = int_buffer(s, 0);
    cl_kernel kernel = build_kernel(s,
        "kernel void is_null(global int *out, global int *maybe, local int *scratch) { *out += maybe == 0; }", "is_null");
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    OK(clSetKernelArg(kernel, 2, sizeof out, NULL));
    const void *nulls[] = {&none, NULL};
    for (size_t i = 0; i < COUNT(nulls); i++) {
        OK(clSetKernelArg(kernel, 1, sizeof replaced, &replaced));
        OK(clSetKernelArg(kernel, 1, sizeof none, nulls[i]));
        OK(clReleaseMemObject(replaced));
        OK(LAUNCH(s.queue, kernel, NULL));
        SHOW(read_int(s, out));
        replaced = int_buffer(s, 0);
    }
    close_session(s);
}

static void programs_and_kernels(void) {
    session s = open_named_session();
    NAMED(program, build_program(s, INCREMENT_SOURCE "kernel void nothing(global int *unused) {}", NULL));
    ASK(clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
    ASK(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    ASK(clGetProgramBuildInfo, program, s.device, CL_PROGRAM_BINARY_TYPE);
    cl_kernel kernels[3] = {0};
    cl_uint count = 0;
    OK(clCreateKernelsInProgram(program, 0, NULL, &count));
    EXPECT(count, 2);
    OK(clCreateKernelsInProgram(program, COUNT(kernels), kernels, NULL));
    SHOW_HANDLE(kernels[2]);
    for (cl_uint i = 0; i < count; i++) {
        ASK(clGetKernelInfo, kernels[i], CL_KERNEL_CONTEXT);
        ASK(clGetKernelInfo, kernels[i], CL_KERNEL_PROGRAM);
        ASK(clGetKernelWorkGroupInfo, kernels[i], s.device, CL_KERNEL_WORK_GROUP_SIZE);
        ASK(clGetKernelWorkGroupInfo, kernels[i], NULL, CL_KERNEL_WORK_GROUP_SIZE);
        OK(clReleaseKernel(kernels[i]));
    }
    /* Allowed only once the runtime itself has lost the kernels. */
    SHOW(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clReleaseProgram(program));
    close_session(s);
}

static void program_from_binary(void) {
    session s = open_named_session();
    cl_program original = build_program(s, INCREMENT_SOURCE, NULL);
    size_t size = QUERY(size_t, clGetProgramInfo, original, CL_PROGRAM_BINARY_SIZES);
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program copy = CREATE(clCreateProgramWithBinary, s.context, 1, &s.device, &size, &binary, NULL);
    SHOW(clBuildProgram(copy, 1, &s.device, NULL, NULL, NULL));
    ASK(clGetProgramInfo, copy, CL_PROGRAM_DEVICES);
    close_session(s);
}

static void cloned_kernel(void) {
    session s = open_named_session();
    NEEDS(speaks_opencl_3(s));
    cl_mem first = int_buffer(s, 10), second = int_buffer(s, 20);
    cl_kernel original = increment_kernel(s, first);
    remember(QUERY(cl_program, clGetKernelInfo, original, CL_KERNEL_PROGRAM), "program");
    cl_kernel clone = CREATE(clCloneKernel, original);
    OK(clSetKernelArg(original, 0, sizeof second, &second));
    OK(clReleaseKernel(original));
    OK(clReleaseMemObject(second));
    ASK(clGetKernelInfo, clone, CL_KERNEL_PROGRAM);
    OK(LAUNCH(s.queue, clone, NULL));
    EXPECT(read_int(s, first), 11);
    close_session(s);
}

static void events(void) {
    session s = open_named_session();
    cl_event user = CREATE(clCreateUserEvent, s.context), marker;
    ASK(clGetEventInfo, user, CL_EVENT_COMMAND_QUEUE);
    ASK(clGetEventInfo, user, CL_EVENT_CONTEXT);
    OK(clSetUserEventStatus(user, CL_COMPLETE));
    SHOW(clSetUserEventStatus(user, CL_COMPLETE));
    OK(clEnqueueMarkerWithWaitList(s.queue, 1, &user, &marker));
    OK(clWaitForEvents(1, &marker));
    ASK(clGetEventInfo, marker, CL_EVENT_COMMAND_QUEUE);
    ASK(clGetEventInfo, marker, CL_EVENT_CONTEXT);
    ASK(clGetEventInfo, marker, CL_EVENT_COMMAND_TYPE);
    ASK(clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS);
    OK(clReleaseEvent(marker));
    OK(clReleaseEvent(user));
    close_session(s);
}

static void long_wait_list(void) {
    session s = open_named_session();
    cl_mem counter = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, counter);
    cl_event launches[1000];
    for (size_t i = 0; i < COUNT(launches); i++) OK(LAUNCH(s.queue, kernel, &launches[i]));
    cl_int total;
    OK(clEnqueueReadBuffer(s.queue, counter, CL_TRUE, 0, sizeof total, &total, COUNT(launches), launches, NULL));
    EXPECT(total, COUNT(launches));
    SHOW(clWaitForEvents(COUNT(launches), launches));
    for (size_t i = 0; i < COUNT(launches); i++) OK(clReleaseEvent(launches[i]));
    close_session(s);
}

/* Mistakes that are no lifetime faults keep the runtime's own answer. */
static void ordinary_errors(void) {
    session s = open_named_session();
    cl_mem buffer = int_buffer(s, 0);
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    cl_event untouched = NULL;
    cl_int status, value;
    char too_small;
    SHOW_HANDLE(clCreateBuffer(s.context, CL_MEM_READ_WRITE, 0, NULL, &status));
    SHOW(status);
    SHOW(clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof too_small, &too_small, NULL));
    SHOW(clSetKernelArg(kernel, 9, sizeof buffer, &buffer));
    SHOW(clSetKernelArg(kernel, 0, 1, &buffer));
    SHOW(LAUNCH(s.queue, kernel, NULL));
    SHOW(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 64, sizeof value, &value, 0, NULL, &untouched));
    SHOW_HANDLE(untouched);
    SHOW(clWaitForEvents(0, &untouched));
    close_session(s);
}

MAIN(CASE(devices), CASE(sub_devices), CASE(contexts), CASE(queues), CASE(device_queues), CASE(reference_counts),
     CASE(sub_buffers), CASE(mappings), CASE(image_from_buffer), CASE(sampler_argument), CASE(ulong_argument),
     CASE(null_and_local_arguments), CASE(programs_and_kernels), CASE(program_from_binary), CASE(cloned_kernel),
     CASE(events), CASE(long_wait_list), CASE(ordinary_errors))
