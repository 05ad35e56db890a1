/* Shows that the test driver does what its header says. */
#include "scripted.h"

static void release_twice(void) {
    cl_mem buffer = int_buffer(open_session(), 0);
    OK(clReleaseMemObject(buffer));
    clReleaseMemObject(buffer);
}

static void release_held_context(void) {
    session s = open_session();
    OK(clReleaseContext(s.context));
    clReleaseContext(s.context);
}

static void wrong_kind(void) { clReleaseMemObject((cl_mem)open_session().queue); }

/* The loader reads the first word, so only that is copied. */
static void foreign_handle(void) {
    void *imitation = *(void **)open_session().queue;
    clFinish((cl_command_queue)&imitation);
}

static void launch_with_released_argument(void) {
    session s = open_session();
    cl_mem buffer = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, buffer);
    OK(clReleaseMemObject(buffer));
    EXPECT(int_buffer(s, 0), buffer);
    LAUNCH(s.queue, kernel, NULL);
}

static cl_command_queue queue_for_exit;
static void finish_at_exit(void) { clFinish(queue_for_exit); }

static void use_after_unload(void) {
    atexit(finish_at_exit);
    queue_for_exit = open_session().queue;
}

static void build_and_leave(void) { build_program(open_session(), INCREMENT_SOURCE, NULL); }

static void leave_abruptly(void) {
    int_buffer(open_session(), 0);
#ifdef _WIN32
    kill_self(0); /* Even _exit detaches DLLs. */
#else
    _exit(0);
#endif
}

static void *interrupt_hung_exit(void *unused) {
    await_record("stalled exit-handler");
    _exit(9);
    return unused;
}

static void hang_at_exit(void) {
    open_session();
    pthread_t thread;
    OK(pthread_create(&thread, NULL, interrupt_hung_exit, NULL));
}

static void second_flush_fails(void) {
    session s = open_session();
    OK(clFlush(s.queue));
    EXPECT(clFlush(s.queue), CL_OUT_OF_HOST_MEMORY);
    OK(clFlush(s.queue));
}

static void two_profiling_buffers(void) {
    session s = open_session();
    cl_mem buffer = int_buffer(s, 1);
    cl_event first = marker(s, NULL), second = marker(s, NULL), third = NULL;
    CHECK(QUERY(cl_ulong, clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_END) <
          QUERY(cl_ulong, clGetEventProfilingInfo, second, CL_PROFILING_COMMAND_QUEUED));
    const cl_int two = 2;
    EXPECT(clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 0, sizeof two, &two, 0, NULL, &third), CL_OUT_OF_RESOURCES);
    EXPECT(third, NULL);
    EXPECT(read_int(s, buffer), 1);
    OK(clReleaseEvent(first));
    marker(s, NULL);
}

static void CL_CALLBACK store_status(cl_event event, cl_int status, void *destination) {
    EXPECT(status_of(event), status);
    __atomic_store_n((cl_int *)destination, status, __ATOMIC_SEQ_CST);
}

static void failure_propagates(void) {
    session s = open_session();
    cl_event gate = CREATE(clCreateUserEvent, s.context), first = marker(s, gate), second = marker(s, first);
    cl_int reported = CL_QUEUED;
    OK(clSetEventCallback(second, CL_COMPLETE, store_status, &reported));
    EXPECT(status_of(second), CL_QUEUED);
    OK(clSetUserEventStatus(gate, -1));
    EXPECT(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK(reported < 0);
}

static void *open_gate(void *gate) {
    await_record("clFinish queue#1");
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

static void user_event_blocks_finish(void) {
    session s = open_session();
    cl_event gate = CREATE(clCreateUserEvent, s.context), gated = marker(s, gate);
    pthread_t thread;
    OK(pthread_create(&thread, NULL, open_gate, gate));
    OK(clFinish(s.queue));
    EXPECT(status_of(gated), CL_COMPLETE);
    OK(pthread_join(thread, NULL));
}

static void completes_on_finish(void) {
    session s = open_session();
    cl_event event = marker(s, NULL);
    OK(clFlush(s.queue));
    EXPECT(status_of(event), CL_QUEUED);
    OK(clFinish(s.queue));
    EXPECT(status_of(event), CL_COMPLETE);
}

static void completes_on_worker(void) {
    session s = open_session();
    cl_int reported = CL_QUEUED;
    OK(clSetEventCallback(marker(s, NULL), CL_COMPLETE, store_status, &reported));
    while (__atomic_load_n(&reported, __ATOMIC_SEQ_CST) != CL_COMPLETE) usleep(1000);
    exercise(s);
}

static void endless_kernel(void) {
    session s = open_session();
    cl_event event;
    OK(LAUNCH(s.queue, build_kernel(s, "kernel void never_ends(void) { for (;;); }", "never_ends"), &event));
    CHECK(status_of(event) > CL_COMPLETE);
}

MAIN(CASE(release_twice), CASE(release_held_context), CASE(wrong_kind), CASE(foreign_handle),
     CASE(launch_with_released_argument), CASE(use_after_unload), CASE(build_and_leave), CASE(leave_abruptly),
     CASE(hang_at_exit), CASE(second_flush_fails), CASE(two_profiling_buffers), CASE(failure_propagates),
     CASE(user_event_blocks_finish), CASE(completes_on_finish), CASE(completes_on_worker), CASE(endless_kernel))
