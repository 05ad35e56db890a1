/* Programs that release things while work or callbacks are still to come. They need the proxy. */
#include "ending.h"
#include "transcript.h"

static void detach(void) { OK(EXTENSION(clDetachOCLPROXY)()); }

/* It runs for long enough to outlast its queue, and leaves the first number alone. */
static cl_kernel slow_kernel(session s) {
    return build_kernel(s, "kernel void spin(global volatile int *p) { for (int i = 0; i < 50000000; i++) p[1] += i; }", "spin");
}

/* So large that a free gives the pages back, and a later write faults. */
enum { LARGE = 64 << 20 };

static void *large_svm(session s) {
    void *svm = clSVMAlloc(s.context, CL_MEM_READ_WRITE, LARGE, 0);
    CHECK(svm);
    return svm;
}

static void exit_with_svm_in_use(void) {
    session s = open_session();
    cl_kernel kernel = slow_kernel(s);
    OK(clSetKernelArgSVMPointer(kernel, 0, large_svm(s)));
    OK(LAUNCH(s.queue, kernel, NULL));
    OK(clReleaseCommandQueue(s.queue));
}

static void detach_with_svm_in_use(void) {
    exit_with_svm_in_use();
    detach();
}

static void detach_with_read_pending(void) {
    session s = open_session();
    cl_int numbers[] = {42, 0}, read = 0;
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    cl_kernel kernel = slow_kernel(s);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(LAUNCH(s.queue, kernel, NULL));
    OK(clEnqueueReadBuffer(s.queue, buffer, CL_FALSE, 0, sizeof read, &read, 0, NULL, NULL));
    OK(clReleaseCommandQueue(s.queue));
    detach();
    EXPECT(read, 42);
}

static void launch_with_freed_svm(void) {
    session s = open_session();
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    char *svm = large_svm(s);
    OK(clSetKernelArgSVMPointer(kernel, 0, svm + 128));
    clSVMFree(s.context, svm);
    EXPECT(LAUNCH(s.queue, kernel, NULL), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArgSVMPointer(kernel, 0, large_svm(s)));
    OK(LAUNCH(s.queue, kernel, NULL));
    OK(clFinish(s.queue));
}

static void free_svm_under_buffer(void) {
    session s = open_session();
    void *svm = large_svm(s);
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_USE_HOST_PTR, LARGE, svm);
    clSVMFree(s.context, svm);
    OK(clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 0, sizeof(cl_int), &(cl_int){7}, 0, NULL, NULL));
    EXPECT(read_int(s, buffer), 7);
    OK(clReleaseMemObject(buffer));
    OK(clFinish(s.queue));
}

/* Two commands without events of their own, behind a user event. */
static cl_event block_queue(session s) {
    static const cl_int zero = 0;
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    cl_mem buffer = int_buffer(s, 1);
    OK(clEnqueueFillBuffer(s.queue, buffer, &zero, sizeof zero, 0, sizeof zero, 1, &gate, NULL));
    OK(clEnqueueFillBuffer(s.queue, buffer, &zero, sizeof zero, 0, sizeof zero, 0, NULL, NULL));
    return gate;
}

static void exit_behind_user_event(void) { block_queue(open_session()); }

static void detach_behind_user_event(void) {
    cl_event gate = block_queue(open_session());
    cl_int detached = EXTENSION(clDetachOCLPROXY)();
    printf("detach %d, gate %s\n", detached, clRetainEvent(gate) == CL_SUCCESS ? "alive" : "dead");
}

static void release_retained_blocked_queue(void) {
    session s = open_session();
    cl_event gate = block_queue(s);
    OK(clRetainCommandQueue(s.queue));
    OK(clReleaseCommandQueue(s.queue));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    close_session(s);
}

static void CL_CALLBACK ignore_event(cl_event event, cl_int status, void *data) { (void)event, (void)status, (void)data; }

static void CL_CALLBACK see_context(cl_context context, void *seen) { sight(seen, context, 0); }

/* Several runtimes never call back for a status that a user event skips. CL_SUBMITTED leaves it unset. */
static void lose_callback(cl_int awaited, cl_int ending) {
    static sighting destroyed;
    session s = open_session();
    bool tells = speaks_opencl_3(s);
    if (tells) OK(clSetContextDestructorCallback(s.context, see_context, &destroyed));
    cl_event event = CREATE(clCreateUserEvent, s.context);
    OK(clSetEventCallback(event, awaited, ignore_event, NULL));
    if (ending != CL_SUBMITTED) OK(clSetUserEventStatus(event, ending));
    OK(clReleaseEvent(event));
    close_session(s);
    while (plan_mentions("context")) usleep(1000);
    if (tells) await(&destroyed);
}

static void callback_for_skipped_status(void) { lose_callback(CL_RUNNING, CL_COMPLETE); }
static void callback_of_failed_event(void) { lose_callback(CL_COMPLETE, CL_OUT_OF_RESOURCES); }
static void callback_of_unset_event(void) { lose_callback(CL_COMPLETE, CL_SUBMITTED); }

typedef struct {
    cl_context context;
    sighting *begun, *answered;
} native_arguments;

/* Calls for long enough that the detach begins meanwhile. */
static void CL_CALLBACK call_from_native_kernel(void *block) {
    const native_arguments *arguments = block;
    sight(arguments->begun, NULL, 0);
    for (int i = 0; i < 100; i++, usleep(1000))
        EXPECT(QUERY(cl_uint, clGetContextInfo, arguments->context, CL_CONTEXT_NUM_DEVICES), 1);
    sight(arguments->answered, NULL, 0);
}

static void detach_under_native_kernel(void) {
    static sighting begun, answered;
    session s = open_session();
    native_arguments arguments = {s.context, &begun, &answered};
    OK(clEnqueueNativeKernel(s.queue, call_from_native_kernel, &arguments, sizeof arguments, 0, NULL, NULL, 0, NULL, NULL));
    OK(clFlush(s.queue));
    await(&begun);
    detach();
    EXPECT(answered.calls, 1);
}

static void release_after_waiting(void) {
    session s = open_session();
    cl_event last = marker(s, NULL);
    OK(clWaitForEvents(1, &last));
    OK(clReleaseEvent(last));
    OK(clReleaseCommandQueue(s.queue));
    OK(clReleaseContext(s.context));
    mark("returned");
}

MAIN(CASE(exit_with_svm_in_use), CASE(detach_with_svm_in_use), CASE(detach_with_read_pending), CASE(launch_with_freed_svm),
     CASE(free_svm_under_buffer), CASE(exit_behind_user_event), CASE(detach_behind_user_event),
     CASE(release_retained_blocked_queue), CASE(callback_for_skipped_status), CASE(callback_of_failed_event),
     CASE(callback_of_unset_event), CASE(detach_under_native_kernel), CASE(release_after_waiting))
