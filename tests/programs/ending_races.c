/* Programs that exit while a real runtime is busy. An error on any thread changes the exit status. */
#include "ending.h"

#include <semaphore.h>

static tally work;
static sem_t under_way;

static void workers_compiling(void) {
    work = build_tally();
    leave_compiling(&work);
    dawdle(40);
    leave();
}

static void *leave_soon(void *unused) {
    dawdle(40);
    leave();
    return unused;
}

static void exit_on_thread_new_to_opencl(void) {
    work = build_tally();
    spawn(leave_soon, NULL);
    leave_compiling(&work);
    for (;;) pause();
}

static void release(void) { release_tally(&work); }

static void handler_releases_unflushed_work(void) {
    atexit(release);
    work = build_tally();
    launch_group(&work, 2);
    leave();
}

static void *keep_building(void *unused) {
    for (;;) {
        tally own = build_tally();
        sem_post(&under_way);
        launch_group(&own, 1);
        release_tally(&own);
    }
    return unused;
}

static void *keep_launching(void *unused) {
    for (work = start_tally(); sem_post(&under_way) == 0; check_tally(&work))
        for (int i = 0; i < 16; i++) launch_group(&work, 1);
    return unused;
}

static void leave_during(void *(*loop)(void *), unsigned most_ms) {
    OK(sem_init(&under_way, 0, 0));
    spawn(loop, NULL);
    OK(sem_wait(&under_way));
    dawdle(most_ms);
    leave();
}

static void thread_building(void) { leave_during(keep_building, 250); }
static void thread_launching(void) { leave_during(keep_launching, 20); }

MAIN(CASE(workers_compiling), CASE(exit_on_thread_new_to_opencl), CASE(handler_releases_unflushed_work),
     CASE(thread_building), CASE(thread_launching))
