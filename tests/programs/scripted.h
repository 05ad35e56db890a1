/* What the programs that run on the test driver share. Include it first. */
#ifndef SCRIPTED_H
#define SCRIPTED_H

#include "common.h"

#include "../driver/revisions.h"

#include <pthread.h>
#include <stdbool.h>

static inline FILE *open_record(const char *mode) {
    const char *path = getenv("TEST_DRIVER_RECORD");
    CHECK(path);
    FILE *record = fopen(path, mode);
    CHECK(record);
    return record;
}

/* Adds a line to the driver's record, to show where the program was. */
static inline void mark(const char *text) {
#ifdef _WIN32
    char line[1024];
    int record = open_shared_log(getenv("TEST_DRIVER_RECORD"));
    CHECK(append_to_shared_log(record, line, snprintf(line, sizeof line, "%s\n", text)));
    close_shared_log(record);
#else
    FILE *record = open_record("a");
    fprintf(record, "%s\n", text);
    fclose(record);
#endif
}

static inline bool recorded(const char *text) {
    FILE *record = open_record("r");
    bool found = false;
    for (char line[1024]; !found && fgets(line, sizeof line, record);) found = !strcmp(strtok(line, "\n"), text);
    fclose(record);
    return found;
}

static inline void await_record(const char *text) {
    while (!recorded(text)) usleep(1000);
}

/* Ends every stall whose rule has the value "resume". */
static inline void resume(void) { fclose(fopen("resume", "w")); }

static inline cl_int status_of(cl_event event) {
    return QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

static inline cl_event marker(session s, cl_event after) {
    cl_event event;
    OK(clEnqueueMarkerWithWaitList(s.queue, after != NULL, after ? &after : NULL, &event));
    return event;
}

/* Shows that a session works, with OpenCL 1.1 calls alone, and leaves nothing behind. */
static inline void exercise(session s) {
    cl_mem buffer = int_buffer(s, 42);
    cl_kernel kernel = increment_kernel(s, buffer);
    cl_event event;
    OK(LAUNCH(s.queue, kernel, &event));
    OK(clWaitForEvents(1, &event));
    EXPECT(QUERY(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE), s.queue);
    EXPECT(read_int(s, buffer), 42); /* The driver's kernels compute nothing. */
    OK(clReleaseEvent(event));
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(buffer));
}

#define PROPERTY(handle) ((cl_properties)(uintptr_t)(handle))
#define GL_PROPERTIES(platform) {CL_GL_CONTEXT_KHR, 1, CL_CONTEXT_PLATFORM, (cl_context_properties)(platform), 0}

static inline session with_context(session s, const cl_context_properties *properties) {
    s.context = CREATE(clCreateContext, properties, 1, &s.device, NULL, NULL);
    s.queue = CREATE(clCreateCommandQueue, s.context, s.device, CL_QUEUE_PROFILING_ENABLE);
    return s;
}

/* A session that has no context yet. */
static inline session first_device(cl_platform_id platform) {
    session s = {platform, NULL, NULL, NULL};
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    return s;
}

static inline session open_gl_session(void) {
    const cl_context_properties properties[] = GL_PROPERTIES(first_platform());
    return with_context(first_device(first_platform()), properties);
}

static inline cl_mutable_command_khr record_launch(cl_command_buffer_khr commands, cl_kernel kernel) {
    const size_t one = 1;
    cl_mutable_command_khr command;
    clCommandNDRangeKernelKHR_fn record = EXTENSION(clCommandNDRangeKernelKHR);
    OK(record(commands, NULL, NULL, kernel, 1, NULL, &one, NULL, 0, NULL, NULL, &command));
    return command;
}

#endif
