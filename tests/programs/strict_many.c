/* Works with many objects. Usage: strict_many churn|events|sites COUNT */
#include "common.h"

#include <time.h>

#ifndef _WIN32
#include <sys/resource.h>

static long peak_kib(void) {
    struct rusage usage;
    OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss;
}

/* Prints the KiB by which resident memory grew after the first tenth. */
static void churn(session s, long count) {
    long settled = 0;
    for (long i = 0; i < count; i++) {
        OK(clReleaseMemObject(int_buffer(s, 0)));
        if (i == count / 10) settled = peak_kib();
    }
    printf("%ld\n", peak_kib() - settled);
}
#endif

static void leak_events(session s, long count) {
    for (long i = 0; i < count; i++) {
        cl_event event;
        OK(clEnqueueMarker(s.queue, &event)); /* @events */
        OK(clWaitForEvents(1, &event));
    }
}

/* Calls on one line would be one site. */
static void leak_at_ten_sites(session s) {
    int_buffer(s, 0);
    int_buffer(s, 1);
    int_buffer(s, 2);
    int_buffer(s, 3);
    int_buffer(s, 4);
    int_buffer(s, 5);
    int_buffer(s, 6);
    int_buffer(s, 7);
    int_buffer(s, 8);
    int_buffer(s, 9);
}

/* Prints the time at which it has done, in nanoseconds since 1970. */
static void leak_at_100_sites(session s, long count) {
    for (long i = 0; i < count / 100; i++) {
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
        leak_at_ten_sites(s);
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%lld\n", now.tv_sec * 1000000000LL + now.tv_nsec);
}

int main(int argc, char **argv) {
    EXPECT(argc, 3);
    session s = open_session();
#ifndef _WIN32
    if (strcmp(argv[1], "churn") == 0) churn(s, atol(argv[2]));
#endif
    if (strcmp(argv[1], "events") == 0) leak_events(s, atol(argv[2]));
    if (strcmp(argv[1], "sites") == 0) leak_at_100_sites(s, atol(argv[2]));
    close_session(s);
}
