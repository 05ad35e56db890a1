/* A plugin, with one export for each way to behave. Each makes one context. */
#include "ending.h"

#define EXPORT __declspec(dllexport)

enum { PROCESS_DETACH, PROCESS_ATTACH };

static session s;
static cl_mem counter;
static cl_kernel kernel;
static cl_event launched;
static bool tidy, churns;

EXPORT void leaks(void) {
    s = open_session();
    kernel = increment_kernel(s, counter = int_buffer(s, 0));
    OK(LAUNCH(s.queue, kernel, &launched));
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *text) { (void)event, (void)status, mark(text); }
static void CL_CALLBACK on_buffer(cl_mem buffer, void *text) { (void)buffer, mark(text); }
static void CL_CALLBACK on_context(cl_context context, void *text) { (void)context, mark(text); }

EXPORT void leaves_callbacks(void) {
    leaks();
    OK(clSetEventCallback(launched, CL_COMPLETE, on_event, "callback event"));
    OK(clSetMemObjectDestructorCallback(counter, on_buffer, "callback buffer"));
    OK(clSetContextDestructorCallback(s.context, on_context, "callback context"));
}

EXPORT void releases_in_dllmain(void) {
    leaks();
    tidy = true;
}

EXPORT void churns_in_dllmain(void) {
    leaks();
    churns = true;
}

/* The callbacks leave their events to the proxy's threads, and the buffers make Go collect. */
static void churn(void) {
    for (int i = 0; i < 60; i++) {
        cl_event event = marker(s, NULL);
        OK(clSetEventCallback(event, CL_COMPLETE, on_event, "callback event"));
        OK(clReleaseEvent(event));
        OK(clFinish(s.queue));
        usleep(1000);
    }
    for (int i = 0; i < 100000; i++) int_buffer(s, 0);
}

/* Teardown leaves the context alone, for the transfer's sake. */
EXPORT void leaves_a_transfer(void) {
    static cl_int value;
    s = open_session();
    OK(clEnqueueReadBuffer(s.queue, int_buffer(s, 0), CL_FALSE, 0, sizeof value, &value, 0, NULL, NULL));
}

int DllMain(void *self, unsigned long reason, void *terminating) {
    (void)self;
    if (reason == PROCESS_ATTACH && getenv("CALLS_AT_ATTACH")) {
        session early = open_session();
        exercise(early);
        close_session(early);
        mark("attached");
    }
    if (reason == PROCESS_DETACH && !terminating && tidy) {
        EXPECT(read_int(s, counter), 0);
        OK(clReleaseEvent(launched));
        OK(clReleaseKernel(kernel));
        OK(clReleaseMemObject(counter));
        close_session(s);
        mark("tidied");
    }
    if (reason == PROCESS_DETACH && churns) churn();
    return true;
}
