// A plugin that brings the OpenCL loader with it, and leaves objects behind.
#include "ending.h"

static cl_event pending;

extern "C" void leak() {
    // Large enough that a thousand of them would show in resident memory.
    static char contents[64 << 10];
    session s = open_session();
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof contents, contents);
    OK(LAUNCH(s.queue, increment_kernel(s, buffer), &pending));
}

static void CL_CALLBACK on_event(cl_event, cl_int, void *) { mark("callback event"); }
static void CL_CALLBACK on_context(cl_context, void *) { mark("callback context"); }

extern "C" void leak_with_callbacks() {
    leak();
    OK(clSetEventCallback(pending, CL_COMPLETE, on_event, nullptr));
    cl_context context = QUERY(cl_context, clGetEventInfo, pending, CL_EVENT_CONTEXT);
    OK(clSetContextDestructorCallback(context, on_context, nullptr));
}

static struct Owner {
    session s;
    ~Owner() {
        if (!s.context) return;
        exercise(s);
        close_session(s);
        mark("destructor ended");
    }
} owner;

extern "C" void release_in_destructor() {
    owner.s = open_session();
    int_buffer(owner.s, 0);
}

extern "C" void use_owned_session() { exercise(owner.s); }

extern "C" void leak_while_compiling() {
    tally t = build_tally();
    leave_compiling(&t);
}

extern "C" void compute() {
    tally t = start_tally();
    release_tally(&t);
}
