/* One case for each kind of finding. A comment with an at sign names its line for the tests. */
#include "common.h"

#include <signal.h>

#define BUFFER(s, size) CREATE(clCreateBuffer, (s).context, CL_MEM_READ_WRITE, size, NULL)

static void stale_use(void) {
    session s = open_session();
    cl_int value;
    cl_mem buffer = BUFFER(s, 4); /* @made */
    label(buffer, "scratch");
    OK(clReleaseMemObject(buffer)); /* @released */
    for (int i = 0; i < 3; i++)
        EXPECT(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, 4, &value, 0, NULL, NULL), CL_INVALID_MEM_OBJECT); /* @read */
    close_session(s);
}

static void extra_release(void) {
    session s = open_session();
    cl_event event;
    OK(clEnqueueMarker(s.queue, &event)); /* @marker */
    OK(clFinish(s.queue));
    OK(clReleaseEvent(event));                       /* @first */
    EXPECT(clReleaseEvent(event), CL_INVALID_EVENT); /* @second */
    close_session(s);
}

static void leaks(void) {
    session s = open_session();
    for (int i = 0; i < 5; i++) BUFFER(s, 10);                   /* @small */
    for (int i = 0; i < 2; i++) label(BUFFER(s, 1000), "tiles"); /* @large */
    for (int i = 0; i < 7; i++) BUFFER(s, 100);                  /* @medium */
    close_session(s);
}

static void kept_parents(void) {
    session s = open_session();
    cl_mem whole = BUFFER(s, 4096); /* @whole */
    CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){.size = 16}); /* @part */
    OK(clReleaseMemObject(whole));
    close_session(s);
}

static void unbalanced(void) {
    session s = open_session();
    cl_mem buffer = BUFFER(s, 8);                               /* @shared */
    for (int i = 0; i < 3; i++) OK(clRetainMemObject(buffer));  /* @retain */
    for (int i = 0; i < 2; i++) OK(clReleaseMemObject(buffer)); /* @release */
    close_session(s);
}

static void unfinished(void) {
    session s = open_session();
    cl_mem counter = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, counter);
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, 0); /* @queue */
    OK(LAUNCH(queue, kernel, NULL));
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(counter));
    close_session(s);
}

static cl_mem mapped_buffer(session s) {
    cl_mem buffer = BUFFER(s, 64); /* @mapped */
    CREATE(clEnqueueMapBuffer, s.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 32, 0, NULL, NULL); /* @map */
    return buffer;
}

static void mapped(void) {
    session s = open_session();
    mapped_buffer(s);
    close_session(s);
}

static void mapped_and_released(void) {
    session s = open_session();
    OK(clReleaseMemObject(mapped_buffer(s)));
    close_session(s);
}

static void unset(void) {
    session s = open_session();
    CREATE(clCreateUserEvent, s.context); /* @gate */
    close_session(s);
}

static void unset_and_released(void) {
    session s = open_session();
    cl_event gate = CREATE(clCreateUserEvent, s.context); /* @awaited */
    OK(clEnqueueMarkerWithWaitList(s.queue, 1, &gate, NULL));
    OK(clReleaseEvent(gate));
    OK(clReleaseCommandQueue(s.queue));
    OK(clReleaseContext(s.context));
}

static void context_by_type(void) {
    clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL); /* @typed */
}

static void in_rust(void) __asm__("_RNvNtCs1234_7mycrate3gpu6upload");
static void in_rust(void) {
    session s = open_session();
    BUFFER(s, 1);
    close_session(s);
}

static void in_older_rust(void) __asm__("_ZN7mycrate3gpu8download17h0123456789abcdefE");
static void in_older_rust(void) {
    in_rust();
}

static void everything(void) {
    stale_use();
    extra_release();
    leaks();
    kept_parents();
    unbalanced();
    unfinished();
    mapped();
    unset();
}

static void exits_with_7(void) {
    leaks();
    exit(7);
}

static void aborts(void) {
    stale_use();
#ifdef _WIN32
    __builtin_trap(); /* This C library's abort is an exit with status 3. */
#else
    abort();
#endif
}

static void is_killed(void) {
    stale_use();
#ifdef _WIN32
    kill_self(9);
#else
    raise(SIGKILL);
#endif
}

MAIN(CASE(stale_use), CASE(extra_release), CASE(leaks), CASE(kept_parents), CASE(unbalanced), CASE(unfinished), CASE(mapped),
     CASE(mapped_and_released), CASE(unset), CASE(unset_and_released), CASE(in_older_rust), CASE(everything), CASE(exits_with_7),
     CASE(aborts), CASE(is_killed), CASE(context_by_type))
