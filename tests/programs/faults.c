/* Lifetime bugs, which only the proxy survives. Prints what each line of the log must name: function|kind|label. */
#include "transcript.h"

#include <CL/cl_ext.h>

/* Makes the same mistake three times at one call site. */
#define REFUSED(code, kind, label, function, ...)                    \
    do {                                                             \
        for (int repeat = 0; repeat < 3; repeat++) EXPECT(function(__VA_ARGS__), code); \
        puts(#function "|" kind "|" label);                          \
    } while (0)

static const size_t one = 1;

/* Releases an object, then tries all three things that every kind allows. */
#define STALE(Kind, object, code, kind, query)                                                \
    do {                                                                                      \
        __typeof__(object) stale = object;                                                    \
        label(stale, "doomed");                                                               \
        OK(clRelease##Kind(stale));                                                           \
        REFUSED(code, kind, "doomed", clGet##Kind##Info, stale, query, 0, NULL, &(size_t){0}); \
        REFUSED(code, kind, "doomed", clRetain##Kind, stale);                                 \
        REFUSED(code, kind, "doomed", clRelease##Kind, stale);                                \
    } while (0)

static cl_event finished_marker(session s) {
    cl_event marker;
    OK(clEnqueueMarkerWithWaitList(s.queue, 0, NULL, &marker));
    OK(clFinish(s.queue));
    return marker;
}

static cl_sampler new_sampler(session s) {
    return CREATE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
}

static void stale_handle_of_each_kind(void) {
    session s = open_session();
    cl_mem buffer = int_buffer(s, 0);
    const cl_buffer_region all = {0, sizeof(cl_int)};
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_program program = build_program(s, INCREMENT_SOURCE, NULL);

    STALE(MemObject, CREATE(clCreateSubBuffer, buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &all),
          CL_INVALID_MEM_OBJECT, "sub-buffer", CL_MEM_SIZE);
    STALE(MemObject, buffer, CL_INVALID_MEM_OBJECT, "buffer", CL_MEM_SIZE);
    STALE(MemObject, CREATE(clCreateImage2D, s.context, CL_MEM_READ_WRITE, &format, 4, 4, 0, NULL),
          CL_INVALID_MEM_OBJECT, "image", CL_MEM_SIZE);
    STALE(Sampler, new_sampler(s), CL_INVALID_SAMPLER, "sampler", CL_SAMPLER_CONTEXT);
    STALE(Kernel, CREATE(clCreateKernel, program, "increment"), CL_INVALID_KERNEL, "kernel", CL_KERNEL_NUM_ARGS);
    STALE(Program, program, CL_INVALID_PROGRAM, "program", CL_PROGRAM_CONTEXT);
    STALE(Event, finished_marker(s), CL_INVALID_EVENT, "event", CL_EVENT_CONTEXT);
    if (extension_version(s, "cl_khr_command_buffer")) {
        clReleaseCommandBufferKHR_fn clReleaseCommandBufferKHR = EXTENSION(clReleaseCommandBufferKHR);
        cl_command_buffer_khr commands = CREATE(EXTENSION(clCreateCommandBufferKHR), 1, &s.queue, NULL);
        OK(clReleaseCommandBufferKHR(commands));
        REFUSED(CL_INVALID_COMMAND_BUFFER_KHR, "command buffer", "", clReleaseCommandBufferKHR, commands);
    }
    STALE(CommandQueue, s.queue, CL_INVALID_COMMAND_QUEUE, "queue", CL_QUEUE_CONTEXT);
    STALE(Context, s.context, CL_INVALID_CONTEXT, "context", CL_CONTEXT_DEVICES);
    if (device_number(s, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1) {
        STALE(Device, sub_device(s), CL_INVALID_DEVICE, "sub-device", CL_DEVICE_TYPE);
    }
}

/* Runtimes give the freed address to the next object, so a second release would destroy a stranger. */
static void release_after_reuse(void) {
    session s = open_session();
    cl_mem old = int_buffer(s, 1);
    OK(clReleaseMemObject(old));
    cl_mem successor = int_buffer(s, 2);
    REFUSED(CL_INVALID_MEM_OBJECT, "buffer", "", clReleaseMemObject, old);
    /* Another call site gets a line of its own. */
    REFUSED(CL_INVALID_MEM_OBJECT, "buffer", "", clReleaseMemObject, old);
    EXPECT(read_int(s, successor), 2);
    OK(clReleaseMemObject(successor));
    close_session(s);
}

static void many_objects_at_one_site(void) {
    session s = open_session();
    for (int i = 0; i < 100; i++) {
        cl_event marker = finished_marker(s);
        OK(clReleaseEvent(marker));
        EXPECT(clReleaseEvent(marker), CL_INVALID_EVENT);
    }
    puts("clReleaseEvent|event|");
    close_session(s);
}

static void extra_release_of_held_context(void) {
    session s = open_session();
    label(s.context, "shared");
    OK(clReleaseContext(s.context));
    REFUSED(CL_INVALID_CONTEXT, "context", "shared", clReleaseContext, s.context);

    cl_mem counter = int_buffer(s, 1);
    OK(LAUNCH(s.queue, increment_kernel(s, counter), NULL));
    EXPECT(read_int(s, counter), 2);
    OK(clRetainContext(s.context));
    close_session(s);
}

static void extra_release_of_held_program(void) {
    session s = open_session();
    cl_mem counter = int_buffer(s, 1);
    cl_kernel kernel = increment_kernel(s, counter);
    cl_program program = QUERY(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    REFUSED(CL_INVALID_PROGRAM, "program", "", clReleaseProgram, program);

    /* Bindings retain what a query returns. */
    OK(clRetainProgram(program));
    CHECK(QUERY(cl_context, clGetProgramInfo, program, CL_PROGRAM_CONTEXT) == s.context);
    OK(clReleaseProgram(program));
    OK(LAUNCH(s.queue, kernel, NULL));
    EXPECT(read_int(s, counter), 2);
    close_session(s);
}

static void wrong_kind(void) {
    session s = open_session();
    cl_mem buffer = int_buffer(s, 5);
    label(buffer, "weights");
    label(s.queue, "uploads");
    cl_int value;
    REFUSED(CL_INVALID_EVENT, "buffer", "weights", clReleaseEvent, (cl_event)buffer);
    REFUSED(CL_INVALID_COMMAND_QUEUE, "buffer", "weights", clFinish, (cl_command_queue)buffer);
    REFUSED(CL_INVALID_MEM_OBJECT, "queue", "uploads", clEnqueueReadBuffer, s.queue, (cl_mem)s.queue, CL_TRUE, 0,
            sizeof value, &value, 0, NULL, NULL);
    REFUSED(CL_INVALID_EVENT_WAIT_LIST, "buffer", "weights", clEnqueueBarrierWithWaitList, s.queue, 1,
            (cl_event[]){(cl_event)buffer}, NULL);
    EXPECT(read_int(s, buffer), 5);
    OK(clReleaseMemObject(buffer));
    close_session(s);
}

static void dead_entry_in_wait_list(void) {
    session s = open_session();
    cl_mem counter = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, counter);
    cl_event waits[] = {finished_marker(s), finished_marker(s)}, never_made = NULL;
    label(waits[1], "upload");
    OK(clReleaseEvent(waits[1]));
    REFUSED(CL_INVALID_EVENT, "event", "upload", clWaitForEvents, 2, waits);
    REFUSED(CL_INVALID_EVENT_WAIT_LIST, "event", "upload", clEnqueueNDRangeKernel, s.queue, kernel, 1, NULL, &one, NULL,
            2, waits, &never_made);
    CHECK(never_made == NULL);
    EXPECT(read_int(s, counter), 0);
    OK(clReleaseEvent(waits[0]));
    close_session(s);
}

static void launch_with_released_argument(void) {
    session s = open_session();
    cl_mem gone = int_buffer(s, 0);
    label(gone, "input");
    cl_kernel kernel = increment_kernel(s, gone);
    OK(clReleaseMemObject(gone));
    cl_mem successor = int_buffer(s, 10);
    REFUSED(CL_INVALID_KERNEL_ARGS, "buffer", "input", clEnqueueNDRangeKernel, s.queue, kernel, 1, NULL, &one, NULL, 0,
            NULL, NULL);
    REFUSED(CL_INVALID_KERNEL_ARGS, "buffer", "input", clEnqueueTask, s.queue, kernel, 0, NULL, NULL);
    if (speaks_opencl_3(s)) {
        cl_kernel clone = CREATE(clCloneKernel, kernel);
        REFUSED(CL_INVALID_KERNEL_ARGS, "buffer", "input", clEnqueueTask, s.queue, clone, 0, NULL, NULL);
    }
    REFUSED(CL_INVALID_MEM_OBJECT, "buffer", "input", clSetKernelArg, kernel, 0, sizeof gone, &gone);
    EXPECT(read_int(s, successor), 10);

    OK(clSetKernelArg(kernel, 0, sizeof successor, &successor));
    OK(LAUNCH(s.queue, kernel, NULL));
    EXPECT(read_int(s, successor), 11);
    close_session(s);
}

static void released_sampler_argument(void) {
    session s = open_session();
    cl_kernel kernel = build_kernel(s, "kernel void ignore(sampler_t sampler) {}", "ignore");
    cl_sampler sampler = new_sampler(s);
    OK(clSetKernelArg(kernel, 0, sizeof sampler, &sampler));
    OK(clReleaseSampler(sampler));
    REFUSED(CL_INVALID_KERNEL_ARGS, "sampler", "", clEnqueueTask, s.queue, kernel, 0, NULL, NULL);
    REFUSED(CL_INVALID_SAMPLER, "sampler", "", clSetKernelArg, kernel, 0, sizeof sampler, &sampler);
    close_session(s);
}

static void argument_of_wrong_kind(void) {
    session s = open_session();
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    label(s.queue, "uploads");
    REFUSED(CL_INVALID_MEM_OBJECT, "queue", "uploads", clSetKernelArg, kernel, 0, sizeof s.queue, &s.queue);
    EXPECT(LAUNCH(s.queue, kernel, NULL), CL_INVALID_KERNEL_ARGS);
    close_session(s);
}

/* A value that is no handle must not make the argument pass for a number ever after. */
static void released_buffer_after_non_handle(void) {
    session s = open_session();
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    static char zeroes[1024];
    const void *stranger = zeroes;
    clSetKernelArg(kernel, 0, sizeof stranger, &stranger); /* Some runtimes accept it. */
    cl_mem gone = int_buffer(s, 0);
    label(gone, "input");
    OK(clReleaseMemObject(gone));
    REFUSED(CL_INVALID_MEM_OBJECT, "buffer", "input", clSetKernelArg, kernel, 0, sizeof gone, &gone);
    close_session(s);
}

MAIN(CASE(stale_handle_of_each_kind), CASE(release_after_reuse), CASE(many_objects_at_one_site),
     CASE(extra_release_of_held_context), CASE(extra_release_of_held_program), CASE(wrong_kind),
     CASE(dead_entry_in_wait_list), CASE(launch_with_released_argument), CASE(released_sampler_argument),
     CASE(argument_of_wrong_kind), CASE(released_buffer_after_non_handle))
