/* Lifetime bugs and races that the test driver would notice. */
#include "scripted.h"

static void stale_handles(void) {
    session s = open_session();
    cl_mem stale = int_buffer(s, 1);
    cl_kernel kernel = increment_kernel(s, stale);
    OK(clReleaseMemObject(stale));
    cl_mem heir = int_buffer(s, 2);
    cl_event stale_event = marker(s, NULL);
    OK(clWaitForEvents(1, &stale_event));
    OK(clReleaseEvent(stale_event));
    cl_event event_heir = marker(s, NULL);

    mark("faults begin");
    cl_int value;
    EXPECT(clReleaseMemObject(stale), CL_INVALID_MEM_OBJECT);
    EXPECT(clRetainMemObject(stale), CL_INVALID_MEM_OBJECT);
    EXPECT(clEnqueueReadBuffer(s.queue, stale, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    EXPECT(LAUNCH(s.queue, kernel, NULL), CL_INVALID_KERNEL_ARGS);
    EXPECT(clReleaseEvent(stale_event), CL_INVALID_EVENT);
    EXPECT(clWaitForEvents(1, &stale_event), CL_INVALID_EVENT);
    EXPECT(clEnqueueMarkerWithWaitList(s.queue, 1, &stale_event, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT(clReleaseMemObject((cl_mem)event_heir), CL_INVALID_MEM_OBJECT);
    mark("faults end");

    EXPECT(clSetKernelArg(kernel, 0, sizeof stale, &stale), CL_INVALID_MEM_OBJECT);
    EXPECT(read_int(s, heir), 2);
    EXPECT(status_of(event_heir), CL_COMPLETE);
}

static session shared;
static cl_mem buffer;
static cl_kernel kernel;
static cl_event event;

static void *read_buffer(void *unused) {
    EXPECT(read_int(shared, buffer), 5);
    return unused;
}

static void *launch(void *unused) {
    OK(LAUNCH(shared.queue, kernel, NULL));
    return unused;
}

static void *wait_in_list(void *unused) {
    OK(clEnqueueBarrierWithWaitList(shared.queue, 1, &event, NULL));
    return unused;
}

static void *flush(void *unused) {
    OK(clFlush(shared.queue));
    return unused;
}

static pthread_t begin_stalled_call(void *(*call)(void *), const char *stall) {
    shared = open_session();
    buffer = int_buffer(shared, 5);
    kernel = increment_kernel(shared, buffer);
    event = CREATE(clCreateUserEvent, shared.context);
    OK(clSetUserEventStatus(event, CL_COMPLETE));
    pthread_t thread;
    OK(pthread_create(&thread, NULL, call, NULL));
    await_record(stall);
    return thread;
}

static void end_stalled_call(pthread_t thread) {
    resume();
    OK(pthread_join(thread, NULL));
    mark("joined");
}

static void release_buffer_under_read(void) {
    pthread_t thread = begin_stalled_call(read_buffer, "stalled clEnqueueReadBuffer");
    OK(clReleaseMemObject(buffer));
    end_stalled_call(thread);
}

static void release_argument_under_launch(void) {
    pthread_t thread = begin_stalled_call(launch, "stalled clEnqueueNDRangeKernel");
    OK(clReleaseMemObject(buffer));
    end_stalled_call(thread);
}

static void release_kernel_under_launch(void) {
    pthread_t thread = begin_stalled_call(launch, "stalled clEnqueueNDRangeKernel");
    OK(clReleaseKernel(kernel));
    end_stalled_call(thread);
}

static void release_event_under_wait_list(void) {
    pthread_t thread = begin_stalled_call(wait_in_list, "stalled clEnqueueBarrierWithWaitList");
    OK(clReleaseEvent(event));
    end_stalled_call(thread);
}

static void release_queue_under_flush(void) {
    pthread_t thread = begin_stalled_call(flush, "stalled clFlush");
    OK(clReleaseCommandQueue(shared.queue));
    end_stalled_call(thread);
}

static void every_queue_release_flushes(void) {
    session s = open_session();
    OK(clRetainCommandQueue(s.queue));
    for (int references = 2; references > 0; references--) {
        cl_event pending = marker(s, NULL);
        EXPECT(status_of(pending), CL_QUEUED);
        OK(clReleaseCommandQueue(s.queue));
        EXPECT(status_of(pending), CL_COMPLETE);
    }
}

MAIN(CASE(stale_handles), CASE(release_buffer_under_read), CASE(release_argument_under_launch),
     CASE(release_kernel_under_launch), CASE(release_event_under_wait_list), CASE(release_queue_under_flush),
     CASE(every_queue_release_flushes))
