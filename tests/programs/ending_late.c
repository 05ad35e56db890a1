/* Programs that still need a real runtime after they have called exit. */
#include "ending.h"

#include <stdatomic.h>

static tally work;

static void finish(void) { finish_tally(&work); }

static void *start(void *unused) {
    work = start_tally();
    return unused;
}

static void *leave_thread(void *unused) {
    leave();
    return unused;
}

static void handler_older_than_runtime(void) {
    atexit(finish);
    start(NULL);
    leave();
}

static void handler_newer_than_runtime(void) {
    start(NULL);
    atexit(finish);
    leave();
}

static void exit_on_thread_new_to_opencl(void) {
    atexit(finish);
    start(NULL);
    join(spawn(leave_thread, NULL));
}

static void exit_on_main_thread_new_to_opencl(void) {
    atexit(finish);
    join(spawn(start, NULL));
    leave();
}

static void *start_and_leave(void *unused) {
    handler_newer_than_runtime();
    return unused;
}

static void exit_on_thread_that_did_the_work(void) { join(spawn(start_and_leave, NULL)); }

static pthread_t worker;
static atomic_bool stopping;

static void *work_until_stopped(void *unused) {
    while (!stopping) {
        launch_group(&work, 1);
        check_tally(&work);
    }
    finish();
    return unused;
}

static void stop_worker(void) {
    stopping = true;
    join(worker);
}

static void handler_joins_worker(void) {
    atexit(stop_worker);
    start(NULL);
    worker = spawn(work_until_stopped, NULL);
    leave();
}

/* Without OWNER, the owner is linked in. */
static void owner_older_than_runtime(void) {
    void *owner = dlopen(getenv("OWNER"), RTLD_NOW);
    CHECK(owner);
    call_by_name(owner, "start_owner");
    leave();
}

static void owner_newer_than_runtime(void) {
    build_tally();
    owner_older_than_runtime();
}

MAIN(CASE(handler_older_than_runtime), CASE(handler_newer_than_runtime), CASE(exit_on_thread_new_to_opencl),
     CASE(exit_on_main_thread_new_to_opencl), CASE(exit_on_thread_that_did_the_work), CASE(handler_joins_worker),
     CASE(owner_older_than_runtime), CASE(owner_newer_than_runtime))
