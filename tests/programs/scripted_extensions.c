/* Correct uses of extensions that the real runtimes lack. The driver aborts on a handle that is not its own, and these
 * check each handle that comes back. */
#include "scripted.h"

#ifdef _WIN32 /* where Khronos's loader does not export it */
#define clGetGLContextInfoKHR \
    ((clGetGLContextInfoKHR_fn)clGetExtensionFunctionAddressForPlatform(first_platform(), "clGetGLContextInfoKHR"))
#endif

#define EXPECT_LIST(function, handle, name, want)                       \
    do {                                                                \
        char got_[256];                                                 \
        size_t size_;                                                   \
        OK(function(handle, name, sizeof got_, got_, &size_));          \
        EXPECT(size_, sizeof want);                                     \
        CHECK(!memcmp(got_, want, sizeof want));                        \
    } while (0)

/* For a function whose type is not the same in every revision of the headers. */
#define LOOK_UP(name) clGetExtensionFunctionAddressForPlatform(first_platform(), name)

static session open_session_on_both(cl_device_id devices[2]) {
    session s = first_device(first_platform());
    OK(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    s.context = CREATE(clCreateContext, NULL, 2, devices, NULL, NULL);
    s.queue = CREATE(clCreateCommandQueue, s.context, s.device, 0);
    return s;
}

static void expect_command(session s, cl_event event, cl_command_type type) {
    OK(clWaitForEvents(1, &event));
    EXPECT(QUERY(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), type);
    EXPECT(QUERY(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE), s.queue);
    OK(clReleaseEvent(event));
}

static void semaphores(void) {
    cl_device_id devices[2];
    session s = open_session_on_both(devices);
    /* With two devices the list has an even length, so reading it as pairs loses the property after it. */
    const cl_semaphore_properties_khr properties[] = {
        SEMAPHORE_DEVICE_LIST, PROPERTY(devices[0]), PROPERTY(devices[1]), 0,
        CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    const cl_semaphore_khr both[] = {CREATE(EXTENSION(clCreateSemaphoreWithPropertiesKHR), s.context, properties),
                                     CREATE(EXTENSION(clCreateSemaphoreWithPropertiesKHR), s.context, properties)};
    clGetSemaphoreInfoKHR_fn get_info = EXTENSION(clGetSemaphoreInfoKHR);
    EXPECT(QUERY(cl_context, get_info, both[0], CL_SEMAPHORE_CONTEXT_KHR), s.context);
    EXPECT_LIST(get_info, both[0], CL_SEMAPHORE_PROPERTIES_KHR, properties);
    EXPECT_LIST(get_info, both[0], SEMAPHORE_DEVICE_LIST, devices);
    clGetSemaphoreHandleForTypeKHR_fn export = EXTENSION(clGetSemaphoreHandleForTypeKHR);
    EXPECT(QUERY(int, export, both[1], devices[1], CL_SEMAPHORE_HANDLE_SYNC_FD_KHR), 2);

    cl_event signalled, awaited;
    OK(EXTENSION(clEnqueueSignalSemaphoresKHR)(s.queue, 2, both, NULL, 0, NULL, &signalled));
    OK(EXTENSION(clEnqueueWaitSemaphoresKHR)(s.queue, 2, both, NULL, 1, &signalled, &awaited));
    expect_command(s, signalled, CL_COMMAND_SEMAPHORE_SIGNAL_KHR);
    expect_command(s, awaited, CL_COMMAND_SEMAPHORE_WAIT_KHR);

    OK(EXTENSION(clRetainSemaphoreKHR)(both[0]));
    EXPECT(QUERY(cl_uint, get_info, both[0], CL_SEMAPHORE_REFERENCE_COUNT_KHR), 2);
    OK(EXTENSION(clReleaseSemaphoreKHR)(both[0]));
    for (size_t i = 0; i < COUNT(both); i++) OK(EXTENSION(clReleaseSemaphoreKHR)(both[i]));
    close_session(s);
}

typedef clEnqueueAcquireExternalMemObjectsKHR_fn hand_over;

static void borrow_and_release(session s, cl_mem memory, hand_over acquire, cl_command_type acquire_type,
                               hand_over give_back, cl_command_type give_back_type) {
    cl_event acquired, given_back;
    OK(acquire(s.queue, 1, &memory, 0, NULL, &acquired));
    OK(give_back(s.queue, 1, &memory, 1, &acquired, &given_back));
    expect_command(s, acquired, acquire_type);
    expect_command(s, given_back, give_back_type);
    EXPECT(QUERY(cl_context, clGetMemObjectInfo, memory, CL_MEM_CONTEXT), s.context);
    OK(clReleaseMemObject(memory));
}

static void external_memory(void) {
    cl_device_id devices[2];
    session s = open_session_on_both(devices);
    const cl_mem_properties properties[] = {CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, 0,
                                            MEM_DEVICE_LIST, PROPERTY(devices[0]), PROPERTY(devices[1]), 0, 0};
    const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 16};
    const cl_mem imported[] = {
        CREATE(clCreateBufferWithProperties, s.context, properties, 0, 16, NULL),
        CREATE(clCreateImageWithProperties, s.context, properties, 0, &format, &description, NULL)};
    hand_over acquire = EXTENSION(clEnqueueAcquireExternalMemObjectsKHR);
    hand_over give_back = EXTENSION(clEnqueueReleaseExternalMemObjectsKHR);
    for (size_t i = 0; i < COUNT(imported); i++) {
        EXPECT_LIST(clGetMemObjectInfo, imported[i], CL_MEM_PROPERTIES, properties);
        borrow_and_release(s, imported[i], acquire, CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR, give_back,
                           CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR);
    }
    close_session(s);
}

static void gl_sharing(void) {
    const cl_context_properties properties[] = GL_PROPERTIES(first_platform());
    /* Asked before any device is listed, so that this is where the proxy first meets one. */
    cl_device_id current = QUERY(cl_device_id, clGetGLContextInfoKHR, properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR);
    cl_device_id devices[2];
    OK(clGetDeviceIDs(first_platform(), CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    EXPECT(current, devices[0]);
    EXPECT_LIST(clGetGLContextInfoKHR, properties, CL_DEVICES_FOR_GL_CONTEXT_KHR, devices);

    session s = open_gl_session();
    EXPECT_LIST(clGetContextInfo, s.context, CL_CONTEXT_PROPERTIES, properties);
    cl_mem buffer = CREATE(clCreateFromGLBuffer, s.context, 0, 77);
    cl_GLuint gl_name;
    OK(clGetGLObjectInfo(buffer, NULL, &gl_name));
    EXPECT(gl_name, 77);
    borrow_and_release(s, buffer, clEnqueueAcquireGLObjects, CL_COMMAND_ACQUIRE_GL_OBJECTS, clEnqueueReleaseGLObjects,
                       CL_COMMAND_RELEASE_GL_OBJECTS);
    close_session(s);
}

static void run_and_release(session s, cl_command_buffer_khr commands) {
    cl_event ran;
    OK(EXTENSION(clEnqueueCommandBufferKHR)(1, &s.queue, commands, 0, NULL, &ran));
    expect_command(s, ran, CL_COMMAND_COMMAND_BUFFER_KHR);
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

static void copy_by_command_buffer(void (*record)(cl_command_buffer_khr, cl_mem from, cl_mem to)) {
    session s = open_session();
    cl_mem from = int_buffer(s, 11), to = int_buffer(s, 0);
    cl_command_buffer_khr commands = CREATE(EXTENSION(clCreateCommandBufferKHR), 1, &s.queue, NULL);
    clGetCommandBufferInfoKHR_fn get_info = EXTENSION(clGetCommandBufferInfoKHR);
    EXPECT(QUERY(cl_command_queue, get_info, commands, CL_COMMAND_BUFFER_QUEUES_KHR), s.queue);
    EXPECT(QUERY(cl_context, get_info, commands, COMMAND_BUFFER_CONTEXT), s.context);
    record(commands, from, to);
    OK(clReleaseMemObject(from)); /* The command buffer holds it. */
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    run_and_release(s, commands);
    EXPECT(read_int(s, to), 11);
    OK(clReleaseMemObject(to));
    close_session(s);
}

#define RECORDING_TYPES cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *, cl_mutable_command_khr *
#define COPY_TYPES cl_mem, cl_mem, size_t, size_t, size_t, RECORDING_TYPES

static void record_without_properties(cl_command_buffer_khr commands, cl_mem from, cl_mem to) {
    cl_int (*copy)(cl_command_buffer_khr, cl_command_queue, COPY_TYPES) = LOOK_UP("clCommandCopyBufferKHR");
    cl_int (*barrier)(cl_command_buffer_khr, cl_command_queue, RECORDING_TYPES) =
        LOOK_UP("clCommandBarrierWithWaitListKHR");
    cl_sync_point_khr copied, passed = 0;
    OK(copy(commands, NULL, from, to, 0, 0, sizeof(cl_int), 0, NULL, &copied, NULL));
    OK(barrier(commands, NULL, 1, &copied, &passed, NULL));
    EXPECT(passed, copied + 1);
}

static void record_with_properties(cl_command_buffer_khr commands, cl_mem from, cl_mem to) {
    cl_int (*copy)(cl_command_buffer_khr, cl_command_queue, const cl_properties *, COPY_TYPES) =
        LOOK_UP("clCommandCopyBufferKHR");
    cl_int (*barrier)(cl_command_buffer_khr, cl_command_queue, const cl_properties *, RECORDING_TYPES) =
        LOOK_UP("clCommandBarrierWithWaitListKHR");
    const cl_properties none[] = {0};
    cl_sync_point_khr copied, passed = 0;
    OK(copy(commands, NULL, none, from, to, 0, 0, sizeof(cl_int), 0, NULL, &copied, NULL));
    OK(barrier(commands, NULL, none, 1, &copied, &passed, NULL));
    EXPECT(passed, copied + 1);
}

static void command_buffer_without_properties(void) { copy_by_command_buffer(record_without_properties); }
static void command_buffer_with_properties(void) { copy_by_command_buffer(record_with_properties); }

/* Moves two recorded launches from buffer#1, which is then released, to buffer#2. */
static void replace_argument(void (*update)(cl_command_buffer_khr, const struct dispatch_config[2])) {
    session s = open_session();
    cl_mem old = int_buffer(s, 0), replacement = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, old);
    const cl_command_buffer_properties_khr mutable[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    cl_command_buffer_khr commands = CREATE(EXTENSION(clCreateCommandBufferKHR), 1, &s.queue, mutable);
    cl_mem value = replacement;
    const cl_mutable_dispatch_arg_khr argument = {0, sizeof value, &value};
    struct dispatch_config configs[2] = {{.num_args = 1, .args = &argument}, {.num_args = 1, .args = &argument}};
    for (size_t i = 0; i < COUNT(configs); i++) configs[i].command = record_launch(commands, kernel);
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));

    clGetMutableCommandInfoKHR_fn get_info = EXTENSION(clGetMutableCommandInfoKHR);
    cl_mutable_command_khr command = configs[1].command;
    EXPECT(QUERY(cl_kernel, get_info, command, CL_MUTABLE_DISPATCH_KERNEL_KHR), kernel);
    EXPECT(QUERY(cl_command_queue, get_info, command, CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR), s.queue);
    EXPECT(QUERY(cl_command_buffer_khr, get_info, command, CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR), commands);

    update(commands, configs);
    EXPECT(value, replacement); /* The program's structures are not the proxy's to rewrite. */
    EXPECT(configs[1].command, command);
    OK(clReleaseMemObject(old));
    run_and_release(s, commands);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(replacement));
    close_session(s);
}

static void update_by_chain(cl_command_buffer_khr commands, const struct dispatch_config configs[2]) {
    cl_int (*update)(cl_command_buffer_khr, const struct linked_base_config *) = LOOK_UP("clUpdateMutableCommandsKHR");
    const struct linked_dispatch_config dispatches[] = {{LINKED_DISPATCH_CONFIG, NULL, configs[0]},
                                                        {LINKED_DISPATCH_CONFIG, NULL, configs[1]}};
    OK(update(commands, &(struct linked_base_config){LINKED_BASE_CONFIG, NULL, COUNT(dispatches), dispatches}));
}

static void update_by_arrays(cl_command_buffer_khr commands, const struct dispatch_config configs[2]) {
    cl_int (*update)(cl_command_buffer_khr, cl_uint, const cl_uint *, const void **) =
        LOOK_UP("clUpdateMutableCommandsKHR");
    const cl_uint types[] = {ARRAY_DISPATCH_CONFIG, ARRAY_DISPATCH_CONFIG};
    OK(update(commands, COUNT(types), types, (const void *[]){&configs[0], &configs[1]}));
}

static void mutable_dispatch_by_chain(void) { replace_argument(update_by_chain); }
static void mutable_dispatch_by_arrays(void) { replace_argument(update_by_arrays); }

MAIN(CASE(semaphores), CASE(external_memory), CASE(gl_sharing), CASE(command_buffer_without_properties),
     CASE(command_buffer_with_properties), CASE(mutable_dispatch_by_chain), CASE(mutable_dispatch_by_arrays))
