/* Threads that end at awkward times, on the test driver. */
#include "ending.h"

#include <semaphore.h>

static session s;
static sem_t ready;

static void *make_calls(void *unused) {
    cl_mem buffer = int_buffer(s, 1);
    EXPECT(read_int(s, buffer), 1);
    OK(clReleaseMemObject(buffer));
    return unused;
}

static void run_threads(int count) {
    pthread_t threads[4];
    for (; count > 0; count -= COUNT(threads)) {
        for (size_t i = 0; i < COUNT(threads); i++) threads[i] = spawn(make_calls, NULL);
        for (size_t i = 0; i < COUNT(threads); i++) join(threads[i]);
    }
}

/* Prints the growth of resident memory. */
static void many_threads(void) {
    s = open_session();
    run_threads(4);
    long before = resident_kib();
    run_threads(100000);
    printf("%ld\n", resident_kib() - before);
}

static void *leak_and_await(void *line) {
    int_buffer(s, 0);
    sem_post(&ready);
    await_record(line);
    return NULL;
}

static void *see_off(void *line) {
    join(spawn(leak_and_await, line));
    mark("thread ended");
    resume();
    return NULL;
}

/* The script stalls the driver at that line until the thread has ended. */
static pthread_t end_thread_at(char *line) {
    s = open_session();
    OK(sem_init(&ready, 0, 0));
    pthread_t watcher = spawn(see_off, line);
    OK(sem_wait(&ready));
    return watcher;
}

static void ends_before_teardown(void) { join(end_thread_at("new buffer#1")), leave(); }
static void ends_during_teardown(void) { end_thread_at("stalled clReleaseMemObject"), leave(); }
static void ends_after_teardown(void) { end_thread_at("stalled exit-handler"), leave(); }

/* Later threads take over the state of the one that ended, so each must get it alone. */
static void ends_during_detach(void) {
    pthread_t watcher = end_thread_at("stalled clReleaseMemObject");
    OK(EXTENSION(clDetachOCLPROXY)());
    join(watcher);
    s = open_session();
    run_threads(16);
    leave();
}

static pthread_key_t older_key, newer_key;

static void release_buffer(void *buffer) {
    make_calls(NULL);
    OK(clReleaseMemObject(buffer));
}

static void *fill_keys(void *unused) {
    OK(pthread_setspecific(older_key, int_buffer(s, 0)));
    OK(pthread_setspecific(newer_key, int_buffer(s, 0)));
    return unused;
}

static void *fill_key_without_a_call(void *buffer) {
    OK(pthread_setspecific(newer_key, buffer));
    return NULL;
}

/* Destructors run in the order of their keys, so one comes before the proxy's own and one after. */
static void calls_from_key_destructors(void) {
    OK(pthread_key_create(&older_key, release_buffer));
    s = open_session();
    OK(pthread_key_create(&newer_key, release_buffer));
    for (int i = 0; i < 20; i++) {
        pthread_t other = spawn(fill_keys, NULL);
        join(spawn(fill_key_without_a_call, int_buffer(s, 0)));
        join(other);
    }
    close_session(s);
    mark("leaving");
    leave();
}

static void *keep_calling(void *unused) {
    for (make_calls(NULL), sem_post(&ready);;) make_calls(NULL);
    return unused;
}

static void *keep_starting_threads(void *unused) {
    for (run_threads(4), sem_post(&ready);;) run_threads(4);
    return unused;
}

/* An error on any of them would change the exit status. */
static void keep_calling_through_exit(void) {
    s = open_session();
    OK(sem_init(&ready, 0, 0));
    spawn(keep_calling, NULL), spawn(keep_starting_threads, NULL);
    OK(sem_wait(&ready) || sem_wait(&ready));
    leave();
}

MAIN(CASE(many_threads), CASE(ends_before_teardown), CASE(ends_during_teardown), CASE(ends_after_teardown),
     CASE(ends_during_detach), CASE(calls_from_key_destructors), CASE(keep_calling_through_exit))
