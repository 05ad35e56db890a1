/* Calls that the driver refuses for lack of resources. The tests script the refusals and read the record. */
#include "reclaim.h"

/* Makes one call while there is something to reclaim, and prints its status. */
#define WITH_LEAKS(name, call)                    \
    static void name(void) {                      \
        static cl_int value;                      \
        session s = open_session();               \
        cl_mem buffer = int_buffer(s, value);     \
        grow_old(s);                              \
        mark("begin");                            \
        printf("%d", call);                       \
        mark("end");                              \
        OK(clFinish(s.queue));                    \
        OK(clReleaseMemObject(buffer));           \
    }

static cl_int make_sampler(session s) {
    cl_int status;
    cl_sampler sampler = clCreateSampler(s.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status);
    EXPECT(sampler != NULL, status == CL_SUCCESS);
    return status;
}

WITH_LEAKS(blocking_read, clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL))
WITH_LEAKS(plain_read, clEnqueueReadBuffer(s.queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, NULL, NULL))
WITH_LEAKS(finish, clFinish(s.queue))
WITH_LEAKS(sampler, make_sampler(s))

/* Only this thread can open the gate, so a wait for the commands behind it would never end. */
static void all_behind_user_event(void) {
    session s = open_session();
    cl_event gate = CREATE(clCreateUserEvent, s.context), refused = NULL;
    for (long left = parameter("TEST_DRIVER_PROFILING_BUFFERS"); left > 0; left--) marker(s, gate);
    for (int i = 0; i < 2; i++) EXPECT(clEnqueueMarkerWithWaitList(s.queue, 0, NULL, &refused), CL_OUT_OF_RESOURCES);
    CHECK(refused == NULL);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    grow_old(s);
}

static void half_behind_user_event(void) {
    session s = open_session(), blocked = with_new_queue(s, CL_QUEUE_PROFILING_ENABLE);
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    for (long left = parameter("TEST_DRIVER_PROFILING_BUFFERS") / 2; left > 0; left--) marker(blocked, gate);
    for (long left = parameter("LEAKS"); left > 0; left--) marker(s, NULL);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* Only leaked events keep queue 2 of the first context, and the second context with its queue 3. */
static void released_parents(void) {
    session s = open_session(), extra = with_new_queue(s, CL_QUEUE_PROFILING_ENABLE), other = open_session();
    cl_event events[] = {finished_marker(extra), finished_marker(other)};
    answers before[] = {answers_of(events[0]), answers_of(events[1])};
    OK(clReleaseCommandQueue(extra.queue));
    close_session(other);
    grow_old(s);
    for (size_t i = 0; i < COUNT(events); i++)
        EXPECT(QUERY(cl_context, clGetCommandQueueInfo, answers_of(events[i]).queue, CL_QUEUE_CONTEXT), before[i].context);

    mark("begin");
    OK(make_sampler(s));
    mark("end");
    OK(clEnqueueBarrierWithWaitList(s.queue, 1, &events[0], NULL));
    EXPECT(clEnqueueBarrierWithWaitList(s.queue, 1, &events[1], NULL), CL_INVALID_CONTEXT);
    EXPECT(clWaitForEvents(COUNT(events), events), CL_INVALID_CONTEXT);
    for (size_t i = 0; i < COUNT(events); i++) {
        expect_unchanged(events[i], before[i]);
        OK(clReleaseEvent(events[i]));
    }
}

static void detach_after_parents_went(void) {
    session s = open_session(), other = open_session();
    cl_event orphan = finished_marker(other);
    close_session(other);
    OK(make_sampler(s));
    CHECK(recorded("released context#2"));
    OK(EXTENSION(clDetachOCLPROXY)());
    EXPECT(clReleaseEvent(orphan), CL_INVALID_EVENT);
}

static void kernel_for_each_launch(void) {
    session s = open_session();
    cl_mem counter = int_buffer(s, 0);
    cl_program program = build_program(s, INCREMENT_SOURCE, NULL);
    for (long left = parameter("LEAKS"); left > 0; left--) {
        cl_kernel kernel = CREATE(clCreateKernel, program, "increment");
        OK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
        launch(s, kernel);
    }
    EXPECT(make_sampler(s), CL_OUT_OF_HOST_MEMORY);
    mark("end");
}

MAIN(CASE(blocking_read), CASE(plain_read), CASE(finish), CASE(sampler), CASE(all_behind_user_event),
     CASE(half_behind_user_event), CASE(released_parents), CASE(detach_after_parents_went), CASE(kernel_for_each_launch))
