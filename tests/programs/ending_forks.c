/* Programs that fork. Each child ends through exit, so its handlers run. */
#include "ending.h"

#include <stdatomic.h>

static tally work;
static cl_event done;

static void fork_from_working_parent(void (*child)(void)) {
    work = start_tally();
    done = marker(work.s, NULL);
    OK(clWaitForEvents(1, &done));
    OK(in_child(child));
    launch_group(&work, 1);
    check_tally(&work);
    release_tally(&work);
    leave();
}

static void release_inherited(void) {
    OK(clRetainMemObject(work.counter));
    OK(clReleaseMemObject(work.counter));
    OK(clReleaseMemObject(work.counter));
    OK(clReleaseKernel(work.kernel));
    OK(clReleaseCommandQueue(work.s.queue));
    OK(clReleaseContext(work.s.context));
}

static void query_inherited(void) {
    EXPECT(first_platform(), work.s.platform);
    EXPECT(first_device(work.s.platform).device, work.s.device);
    EXPECT(QUERY(cl_platform_id, clGetDeviceInfo, work.s.device, CL_DEVICE_PLATFORM), work.s.platform);
    EXPECT(QUERY(cl_context, clGetCommandQueueInfo, work.s.queue, CL_QUEUE_CONTEXT), work.s.context);
    EXPECT(QUERY(size_t, clGetMemObjectInfo, work.counter, CL_MEM_SIZE), sizeof(cl_int));
    EXPECT(status_of(done), CL_COMPLETE);
}

static void work_on_inherited(void) {
    cl_int value;
    EXPECT(LAUNCH(work.s.queue, work.kernel, NULL), CL_INVALID_OPERATION);
    EXPECT(clEnqueueReadBuffer(work.s.queue, work.counter, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL),
           CL_INVALID_OPERATION);
    EXPECT(clFinish(work.s.queue), CL_INVALID_OPERATION);
}

static void use_inherited(void) {
    query_inherited();
    work_on_inherited();
    release_inherited();
}

static void child_uses_inherited(void) { fork_from_working_parent(use_inherited); }

static void work_until_exit(void) { work = start_tally(); }
static void finish(void) { finish_tally(&work); }

static void work_through_exit(void) {
    atexit(finish);
    work_until_exit();
}

static void child_of_parent_that_only_listed_platforms(void) {
    first_platform();
    OK(in_child(work_through_exit));
    work_until_exit();
    leave();
}

/* The rest are for the test driver. */

static void in_marked_child(void (*child)(void)) {
    work = build_tally();
    mark("forking");
    OK(in_child(child));
    mark("child ended");
    exercise(work.s);
    leave();
}

static void nothing(void) {}

static void query_and_release(void) {
    EXPECT(QUERY(size_t, clGetMemObjectInfo, work.counter, CL_MEM_SIZE), sizeof(cl_int));
    release_inherited();
}

static void leak_own_objects(void) { int_buffer(open_session(), 0); }

static void child_only_exits(void) { in_marked_child(nothing); }
static void child_releases(void) { in_marked_child(release_inherited); }
static void child_queries_and_releases(void) { in_marked_child(query_and_release); }
static void child_leaks(void) { in_marked_child(leak_own_objects); }

static void descend(void) {
    enum { GENERATIONS = 5 };
    static int generation;
    static session ancestors[GENERATIONS];
    for (int i = 0; i < generation; i++)
        EXPECT(QUERY(cl_context, clGetCommandQueueInfo, ancestors[i].queue, CL_QUEUE_CONTEXT), ancestors[i].context);
    session own = ancestors[generation] = open_session();
    if (++generation < GENERATIONS) OK(in_child(descend));
    exercise(own);
}

static void nested(void) {
    descend();
    leave();
}

static atomic_bool stopping;

static void *keep_calling(void *unused) {
    while (!stopping) exercise(work.s);
    return unused;
}

/* The driver's lock may be held at the fork, so the children make only calls that the proxy answers itself. */
static void refused_and_released(void) {
    EXPECT(clFinish(work.s.queue), CL_INVALID_OPERATION);
    release_inherited();
    _exit(0);
}

static void forks_beside_busy_thread(void) {
    work = build_tally();
    pthread_t thread = spawn(keep_calling, NULL);
    for (int i = 0; i < 20; i++) OK(in_child(refused_and_released));
    stopping = true;
    join(thread);
    leave();
}

MAIN(CASE(child_uses_inherited), CASE(child_of_parent_that_only_listed_platforms), CASE(child_only_exits),
     CASE(child_releases), CASE(child_queries_and_releases), CASE(child_leaks), CASE(nested),
     CASE(forks_beside_busy_thread))
