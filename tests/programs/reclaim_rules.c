/* What is and is not reclaimed, and what becomes of it. The tests read the driver's record. */
#include "reclaim.h"

/* Makes events 1 to 6, of which only the last may go before "finishing". */
static void only_successes(void) {
    session s = open_session(), blocked = with_new_queue(s, CL_QUEUE_PROFILING_ENABLE);
    cl_event set = CREATE(clCreateUserEvent, s.context), failure = CREATE(clCreateUserEvent, s.context);
    cl_event gate = CREATE(clCreateUserEvent, s.context), failed = marker(s, failure), unfinished = marker(blocked, gate);
    OK(clSetUserEventStatus(set, CL_COMPLETE));
    OK(clSetUserEventStatus(failure, CL_OUT_OF_RESOURCES));
    finished_marker(s);
    grow_old(s);
    CHECK(status_of(failed) < 0 && status_of(unfinished) > CL_COMPLETE);
    mark("finishing");
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    grow_old(s);
    mark("end");
}

/* Each event is released some hundreds of launches later, as in a pipeline. */
static void prompt_releases(void) {
    session s = open_session();
    cl_kernel kernel = increment_kernel(s, int_buffer(s, 0));
    cl_event window[500] = {0};
    mark("begin");
    for (long i = 0; i < parameter("LEAKS"); i++) {
        cl_event *slot = &window[i % COUNT(window)];
        if (*slot) OK(clReleaseEvent(*slot));
        *slot = launch(s, kernel);
    }
    mark("end");
}

static void wait_lists(void) {
    session s = open_session();
    cl_event old[] = {finished_marker(s), finished_marker(s)};
    grow_old(s);
    mark("begin");
    OK(clEnqueueMarkerWithWaitList(s.queue, COUNT(old), old, NULL));
    OK(clEnqueueBarrierWithWaitList(s.queue, COUNT(old), old, NULL));
    OK(clEnqueueWaitForEvents(s.queue, COUNT(old), old));
    mark("end");
}

/* The second round finds the event packed again. */
static void label_and_count(void) {
    session s = open_session();
    cl_event old = finished_marker(s);
    label(old, "upload");
    for (cl_uint count = 1; count <= 2; count++) {
        grow_old(s);
        EXPECT(QUERY(cl_uint, clGetEventInfo, old, CL_EVENT_REFERENCE_COUNT), count);
        OK(clRetainEvent(old));
    }
    grow_old(s);
    EXPECT(clFinish((cl_command_queue)old), CL_INVALID_COMMAND_QUEUE);
    for (int i = 0; i < 3; i++) OK(clReleaseEvent(old));
    EXPECT(clReleaseEvent(old), CL_INVALID_EVENT);
}

static void release_every_event_late(void) {
    session s = open_session();
    long count = parameter("LEAKS");
    cl_event *events = calloc(count, sizeof *events);
    for (long i = 0; i < count; i++) events[i] = finished_marker(s);
    CHECK(plan_mentions("reclaimed events"));
    close_session(s);
    while (count--) OK(clReleaseEvent(events[count]));
    mark("end");
}

/* Leaves one event that is only a record, and one that has been used since. */
static session leave_events(cl_event left[2]) {
    session s = open_session();
    cl_kernel kernel = increment_kernel(s, int_buffer(s, 0));
    for (int i = 0; i < 2; i++) left[i] = launch(s, kernel);
    grow_old(s);
    CHECK(plan_mentions("reclaimed events"));
    OK(clRetainEvent(left[1]));
    return s;
}

static void exit_with_events(void) { leave_events((cl_event[2]){0}); }

static void expect_stale(const cl_event left[2]) {
    for (int i = 0; i < 2; i++) {
        EXPECT(clWaitForEvents(1, &left[i]), CL_INVALID_EVENT);
        EXPECT(clReleaseEvent(left[i]), CL_INVALID_EVENT);
    }
}

static void detach_with_events(void) {
    cl_event first[2], second[2];
    session s = leave_events(first);
    leave_events(second);
    answers before = answers_of(second[0]);
    OK(EXTENSION(clDetachContextOCLPROXY)(s.context));
    expect_stale(first);
    expect_unchanged(second[0], before);
    OK(EXTENSION(clDetachOCLPROXY)());
    mark("detached");
    expect_stale(second);
    CHECK(!plan_mentions("event"));
    exit_with_events();
}

#ifdef _WIN32
#define FORK_CASES
#else
#define FORK_CASES CASE(fork_with_events)

static cl_event inherited[2];
static answers inherited_answers[2];

static void use_inherited(void) {
    for (int i = 0; i < 2; i++) {
        expect_unchanged(inherited[i], inherited_answers[i]);
        OK(clReleaseEvent(inherited[i]));
    }
}

static void fork_with_events(void) {
    session s = open_session();
    for (int i = 0; i < 2; i++) inherited_answers[i] = answers_of(inherited[i] = finished_marker(s));
    grow_old(s);
    EXPECT(status_of(inherited[1]), CL_COMPLETE);
    mark("forking");
    EXPECT(in_child(use_inherited), 0);
    use_inherited();
}
#endif

MAIN(CASE(only_successes), CASE(prompt_releases), CASE(wait_lists), CASE(label_and_count), CASE(release_every_event_late),
     CASE(exit_with_events), CASE(detach_with_events), FORK_CASES)
