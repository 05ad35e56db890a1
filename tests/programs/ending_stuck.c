/* Programs that exit with work that cannot finish, on a real runtime or the test driver. */
#include "ending.h"

static cl_event work_behind_user_event(session s) { return marker(s, CREATE(clCreateUserEvent, s.context)); }

static void unset_user_event(void) {
    work_behind_user_event(open_session());
    leave();
}

/* Without the proxy the wait never returns, so an error from it would be the proxy's doing. */
static void *wait_for(void *event) {
    OK(clWaitForEvents(1, (cl_event *)&event));
    return NULL;
}

static void thread_waits_for_unset_user_event(void) {
    spawn(wait_for, work_behind_user_event(open_session()));
    usleep(50000);
    leave();
}

/* Not flushed, because Oclgrind runs kernels inside clFlush. */
static void endless_kernel(void) {
    session s = open_session();
    cl_mem flag = int_buffer(s, 1);
    cl_kernel kernel = build_kernel(s, "kernel void never_ends(volatile global int *flag) { while (*flag); }", "never_ends");
    OK(clSetKernelArg(kernel, 0, sizeof flag, &flag));
    OK(LAUNCH(s.queue, kernel, NULL));
    leave();
}

MAIN(CASE(unset_user_event), CASE(thread_waits_for_unset_user_event), CASE(endless_kernel))
