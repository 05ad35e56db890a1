/* Handles in extension functions. The proxy must not change the output. */
#include "transcript.h"

/* Declared here, because the installed headers know one version of each provisional extension at most. */
typedef struct command_buffer *command_buffer;
typedef struct mutable_command *mutable_command;

enum {
    BUFFER_FLAGS = 0x1293,
    BUFFER_QUEUES = 0x1294,
    BUFFER_REFERENCE_COUNT = 0x1296,
    BUFFER_CONTEXT = 0x1299,
    BUFFER_IS_MUTABLE = 1 << 1,
    COMMAND_QUEUE = 0x12A0,
    COMMAND_BUFFER = 0x12A1,
    COMMAND_KERNEL = 0x12A3,
    DEVICE_SYNC_DEVICES = 0x12AC,
    DEVICE_MUTABLE_FIELDS = 0x12B0,
    ARGUMENTS_ARE_MUTABLE = 1 << 3,
    DISPATCH_CONFIG = 0,
    ALLOCATION_DEVICE = 0x419D,
};

typedef struct {
    cl_uint index;
    size_t size;
    const void *value;
} dispatch_argument;

typedef struct {
    mutable_command command;
    cl_uint argument_count, svm_argument_count, exec_info_count, dimensions;
    const dispatch_argument *arguments, *svm_arguments;
    const void *exec_infos;
    const size_t *offset, *global_size, *local_size;
} dispatch_config;

#define INFO cl_uint, size_t, void *, size_t *
#define EVENTS cl_uint, const cl_event *, cl_event *
#define SYNC_POINTS cl_uint, const cl_uint *, cl_uint *, mutable_command *

/* The extension function of this name, as returning the given type and taking the given parameters. */
#define FUNCTION(result, name, ...) ((result(CL_API_CALL *)(__VA_ARGS__))look_up(#name))

static void *look_up(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(first_platform(), name);
    expect_at(__FILE__, __LINE__, name, function != NULL, true);
    return function;
}

#define create_buffer FUNCTION(command_buffer, clCreateCommandBufferKHR, cl_uint, const cl_command_queue *, const cl_ulong *, cl_int *)
#define finalize_buffer FUNCTION(cl_int, clFinalizeCommandBufferKHR, command_buffer)
#define retain_buffer FUNCTION(cl_int, clRetainCommandBufferKHR, command_buffer)
#define release_buffer FUNCTION(cl_int, clReleaseCommandBufferKHR, command_buffer)
#define get_buffer_info FUNCTION(cl_int, clGetCommandBufferInfoKHR, command_buffer, INFO)
#define get_command_info FUNCTION(cl_int, clGetMutableCommandInfoKHR, mutable_command, INFO)
#define get_allocation_info FUNCTION(cl_int, clGetMemAllocInfoINTEL, cl_context, const void *, INFO)

static bool commands_take_properties(session s) {
    return extension_version(s, "cl_khr_command_buffer") >= CL_MAKE_VERSION(0, 9, 5);
}

static cl_int record_fill(session s, command_buffer buffer, cl_mem to, cl_int value) {
    if (commands_take_properties(s))
        return FUNCTION(cl_int, clCommandFillBufferKHR, command_buffer, cl_command_queue, const cl_ulong *, cl_mem,
                        const void *, size_t, size_t, size_t, SYNC_POINTS)(
            buffer, NULL, NULL, to, &value, sizeof value, 0, sizeof value, 0, NULL, NULL, NULL);
    return FUNCTION(cl_int, clCommandFillBufferKHR, command_buffer, cl_command_queue, cl_mem, const void *, size_t,
                    size_t, size_t, SYNC_POINTS)(buffer, NULL, to, &value, sizeof value, 0, sizeof value, 0, NULL, NULL, NULL);
}

static cl_int record_copy(session s, command_buffer buffer, cl_mem from, cl_mem to, cl_uint after) {
    if (commands_take_properties(s))
        return FUNCTION(cl_int, clCommandCopyBufferKHR, command_buffer, cl_command_queue, const cl_ulong *, cl_mem, cl_mem,
                        size_t, size_t, size_t, SYNC_POINTS)(
            buffer, NULL, NULL, from, to, 0, 0, sizeof(cl_int), 1, &after, NULL, NULL);
    return FUNCTION(cl_int, clCommandCopyBufferKHR, command_buffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t,
                    size_t, SYNC_POINTS)(buffer, NULL, from, to, 0, 0, sizeof(cl_int), 1, &after, NULL, NULL);
}

static cl_uint record_launch(command_buffer buffer, cl_kernel kernel, mutable_command *command) {
    const size_t one = 1;
    cl_uint sync_point;
    OK(FUNCTION(cl_int, clCommandNDRangeKernelKHR, command_buffer, cl_command_queue, const cl_ulong *, cl_kernel, cl_uint,
                const size_t *, const size_t *, const size_t *, SYNC_POINTS)(
        buffer, NULL, NULL, kernel, 1, NULL, &one, &one, 0, NULL, &sync_point, command));
    return sync_point;
}

static void replay(command_buffer buffer, cl_command_queue *queue) {
    cl_event done;
    OK(FUNCTION(cl_int, clEnqueueCommandBufferKHR, cl_uint, cl_command_queue *, command_buffer, EVENTS)(
        queue != NULL, queue, buffer, 0, NULL, &done));
    OK(clWaitForEvents(1, &done));
    ASK(clGetEventInfo, done, CL_EVENT_COMMAND_QUEUE);
    OK(clReleaseEvent(done));
}

static void command_buffers(void) {
    session s = open_named_session();
    NEEDS(extension_version(s, "cl_khr_command_buffer"));
    SHOW(extension_version(s, "cl_khr_command_buffer"));
    ASK(clGetDeviceInfo, s.device, DEVICE_SYNC_DEVICES);
    command_buffer buffer = CREATE(create_buffer, 1, &s.queue, NULL);
    /* PoCL 3.1 answers with the address of its list. */
    if (commands_take_properties(s)) ASK(get_buffer_info, buffer, BUFFER_QUEUES);
    ASK(get_buffer_info, buffer, BUFFER_CONTEXT);
    OK(retain_buffer(buffer));
    ASK(get_buffer_info, buffer, BUFFER_REFERENCE_COUNT);
    OK(release_buffer(buffer));

    cl_mem counter = int_buffer(s, 0), copy = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, counter);
    OK(record_fill(s, buffer, counter, 40));
    OK(record_copy(s, buffer, counter, copy, record_launch(buffer, kernel, NULL)));
    OK(finalize_buffer(buffer));
    /* The command buffer holds the kernel. */
    OK(clReleaseKernel(kernel));
    replay(buffer, NULL);
    EXPECT(read_int(s, copy), 41);
    OK(release_buffer(buffer));
    OK(clReleaseMemObject(counter));
    OK(clReleaseMemObject(copy));
    close_session(s);
}

static void update(command_buffer buffer, dispatch_config config) {
    const mutable_command command = config.command;
    const cl_uint types[] = {DISPATCH_CONFIG};
    const void *configs[] = {&config};
    OK(FUNCTION(cl_int, clUpdateMutableCommandsKHR, command_buffer, cl_uint, const cl_uint *, const void **)(
        buffer, 1, types, configs));
    CHECK(config.command == command);
}

static void mutable_dispatch(void) {
    session s = open_named_session();
    NEEDS(extension_version(s, "cl_khr_command_buffer_mutable_dispatch") >= CL_MAKE_VERSION(0, 9, 2));
    const cl_ulong properties[] = {BUFFER_FLAGS, BUFFER_IS_MUTABLE, 0};
    NAMED(buffer, CREATE(create_buffer, 1, &s.queue, properties));
    NAMED(first, int_buffer(s, 10));
    NAMED(second, int_buffer(s, 20));
    NAMED(kernel, increment_kernel(s, first));
    mutable_command command;
    record_launch(buffer, kernel, &command);
    OK(finalize_buffer(buffer));
    ASK(get_command_info, command, COMMAND_QUEUE);
    ASK(get_command_info, command, COMMAND_BUFFER);
    ASK(get_command_info, command, COMMAND_KERNEL);
    replay(buffer, &s.queue);
    EXPECT(read_int(s, first), 11);

    const size_t one = 1;
    update(buffer, (dispatch_config){.command = command, .dimensions = 1, .global_size = &one});
    NEEDS(device_number(s, DEVICE_MUTABLE_FIELDS) & ARGUMENTS_ARE_MUTABLE);
    const dispatch_argument argument = {0, sizeof second, &second};
    update(buffer, (dispatch_config){.command = command, .argument_count = 1, .arguments = &argument});
    SHOW_HANDLE(second);
    replay(buffer, &s.queue);
    EXPECT(read_int(s, first), 11);
    EXPECT(read_int(s, second), 21);
    OK(release_buffer(buffer));
    close_session(s);
}

static void unified_shared_memory(void) {
    session s = open_named_session();
    NEEDS(extension_version(s, "cl_intel_unified_shared_memory"));
    cl_int *on_host = CREATE(
        FUNCTION(void *, clHostMemAllocINTEL, cl_context, const cl_ulong *, size_t, cl_uint, cl_int *), s.context, NULL, 4, 0);
    void *on_device = CREATE(
        FUNCTION(void *, clDeviceMemAllocINTEL, cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *),
        s.context, s.device, NULL, 4, 0);
    ASK(get_allocation_info, s.context, on_host, ALLOCATION_DEVICE);
    ASK(get_allocation_info, s.context, on_device, ALLOCATION_DEVICE);

    const cl_int start = 8;
    cl_event filled;
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    OK(FUNCTION(cl_int, clEnqueueMemFillINTEL, cl_command_queue, void *, const void *, size_t, size_t, EVENTS)(
        s.queue, on_device, &start, sizeof start, sizeof start, 0, NULL, &filled));
    OK(FUNCTION(cl_int, clSetKernelArgMemPointerINTEL, cl_kernel, cl_uint, const void *)(kernel, 0, on_device));
    OK(LAUNCH(s.queue, kernel, NULL));
    OK(FUNCTION(cl_int, clEnqueueMemcpyINTEL, cl_command_queue, cl_bool, void *, const void *, size_t, EVENTS)(
        s.queue, CL_TRUE, on_host, on_device, sizeof start, 1, &filled, NULL));
    EXPECT(*on_host, 9);
    OK(clReleaseEvent(filled));
    OK(clReleaseKernel(kernel));
    SHOW(FUNCTION(cl_int, clMemBlockingFreeINTEL, cl_context, void *)(s.context, on_device));
    SHOW(FUNCTION(cl_int, clMemFreeINTEL, cl_context, void *)(s.context, on_host));
    close_session(s);
}

static void pipes(void) {
    session s = open_named_session();
    NEEDS(speaks_opencl_3(s) && device_number(s, CL_DEVICE_PIPE_SUPPORT));
    cl_mem pipe = CREATE(clCreatePipe, s.context, 0, sizeof(cl_int), 16, NULL);
    ASK(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS);
    ASK(clGetMemObjectInfo, pipe, CL_MEM_CONTEXT);
    OK(clReleaseMemObject(pipe));
    close_session(s);
}

MAIN(CASE(command_buffers), CASE(mutable_dispatch), CASE(unified_shared_memory), CASE(pipes))
