/* The work that a host with a runtime of its own does on the test driver. Any thread may call it. */
#include "ending.h"

static inline void CL_CALLBACK note_destruction(cl_mem buffer, void *destroyed) {
    (void)buffer;
    *(bool *)destroyed = true;
}

/* Leaves a context and a queue for teardown. */
static inline void guest_work(int rounds) {
    session s = open_session();
    CHECK(EXTENSION(clDetachOCLPROXY));
    for (int i = 0; i < rounds; i++) {
        exercise(s);
        bool destroyed = false;
        cl_mem buffer = int_buffer(s, 0);
        OK(clSetMemObjectDestructorCallback(buffer, note_destruction, &destroyed));
        OK(clReleaseMemObject(buffer));
        CHECK(destroyed);
    }
}
