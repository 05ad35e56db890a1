/* Ways to leak as many events as LEAKS says. */
#include "reclaim.h"

enum { THREADS = 4 };

static session shared;
static cl_mem counter;
static cl_kernel kernel;

static void prepare(void) {
    shared = open_session();
    counter = int_buffer(shared, 42);
    kernel = increment_kernel(shared, counter);
}

static void leak_launches(session s, long count) {
    cl_event leaked;
    while (count--) OK(LAUNCH(s.queue, kernel, &leaked)); /* the leaking site */
}

static void launches(void) {
    prepare();
    leak_launches(shared, parameter("LEAKS"));
}

static void blocking_reads(void) {
    prepare();
    for (long left = parameter("LEAKS"); left > 0; left--) {
        cl_event leaked;
        cl_int value = 0;
        OK(clEnqueueReadBuffer(shared.queue, counter, CL_TRUE, 0, sizeof value, &value, 0, NULL, &leaked));
        EXPECT(value, 42);
    }
}

static void CL_CALLBACK leak_in_callback(cl_event event, cl_int status, void *seen) {
    leak_launches(shared, 1);
    sight(seen, event, status);
}

static void callbacks(void) {
    prepare();
    for (long left = parameter("LEAKS"); left > 0; left--) {
        sighting seen = {0};
        cl_event trigger = CREATE(clCreateUserEvent, shared.context);
        OK(clSetEventCallback(trigger, CL_COMPLETE, leak_in_callback, &seen));
        OK(clSetUserEventStatus(trigger, CL_COMPLETE));
        await(&seen);
        OK(clReleaseEvent(trigger));
    }
}

/* Two threads share a queue, and the others have their own. */
static void *leak_on_thread(void *index) {
    session s = (uintptr_t)index < 2 ? shared : with_new_queue(shared, CL_QUEUE_PROFILING_ENABLE);
    leak_launches(s, parameter("LEAKS") / THREADS);
    return NULL;
}

static void threads(void) {
    prepare();
    pthread_t all[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++) all[i] = spawn(leak_on_thread, (void *)i);
    for (size_t i = 0; i < THREADS; i++) join(all[i]);
}

#ifdef _WIN32
#define MEMORY_CASES
#else
#define MEMORY_CASES CASE(memory)

static void leak_markers(session s, long count) {
    for (long i = 0; i < count; i++) {
        marker(s, NULL);
        if (i % 64 == 0) OK(clFinish(s.queue));
    }
}

/* Prints the bytes of resident memory that each event costs, once the young ones have their room. */
static void memory(void) {
    session s = open_session();
    cl_event oldest = finished_marker(s);
    answers before = answers_of(oldest);
    leak_markers(s, 20000);
    long count = parameter("LEAKS"), resident = resident_kib();
    leak_markers(s, count);
    printf("%.1f\n", (resident_kib() - resident) * 1024.0 / count);
    expect_answers(oldest, before);
    OK(clEnqueueMarkerWithWaitList(s.queue, 1, &oldest, NULL));
    OK(clReleaseEvent(oldest));
    close_session(s);
}
#endif

MAIN(CASE(launches), CASE(blocking_reads), CASE(callbacks), CASE(threads), MEMORY_CASES)
