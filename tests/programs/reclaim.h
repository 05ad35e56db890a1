/* What the programs that leak events share. Include it first. */
#ifndef RECLAIM_H
#define RECLAIM_H

#include "ending.h"
#include "transcript.h"

/* A number that the test passes in the environment. */
static inline long parameter(const char *name) {
    CHECK(getenv(name));
    return atol(getenv(name));
}

static inline session with_new_queue(session s, cl_command_queue_properties properties) {
    s.queue = CREATE(clCreateCommandQueue, s.context, s.device, properties);
    return s;
}

static inline cl_event launch(session s, cl_kernel kernel) {
    cl_event event;
    OK(LAUNCH(s.queue, kernel, &event));
    return event;
}

static inline cl_event finished_marker(session s) {
    cl_event event = marker(s, NULL);
    OK(clWaitForEvents(1, &event));
    return event;
}

/* Leaks enough events to make all earlier ones old. */
static inline void grow_old(session s) {
    for (long left = parameter("LEAKS"); left > 0; left--) finished_marker(s);
}

/* All that an event says of itself. */
typedef struct {
    cl_command_queue queue;
    cl_context context;
    cl_command_type type;
    cl_int status;
    cl_ulong times[5];
    cl_long profiling_statuses[5];
} answers;

static inline answers answers_of(cl_event event) {
    answers a = {.queue = QUERY(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE),
                 .context = QUERY(cl_context, clGetEventInfo, event, CL_EVENT_CONTEXT),
                 .type = QUERY(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE),
                 .status = status_of(event)};
    for (size_t i = 0; i < COUNT(a.times); i++)
        a.profiling_statuses[i] =
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *a.times, &a.times[i], NULL);
    return a;
}

static inline void CL_CALLBACK see_event(cl_event event, cl_int status, void *seen) { sight(seen, event, status); }

static inline void expect_answers(cl_event event, answers before) {
    answers now = answers_of(event);
    EXPECT(memcmp(&now, &before, sizeof now), 0);
    OK(clWaitForEvents(1, &event));
}

/* Adds a callback, which Oclgrind would not make for an event that has finished. */
static inline void expect_unchanged(cl_event event, answers before) {
    expect_answers(event, before);
    sighting seen = {0};
    OK(clSetEventCallback(event, CL_COMPLETE, see_event, &seen));
    await(&seen);
    CHECK(seen.handle == event);
    EXPECT(seen.detail, CL_COMPLETE);
}

#endif
