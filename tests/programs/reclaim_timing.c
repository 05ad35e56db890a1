/* Times a loop that releases each launch's event, and one that leaks it. Usage: reclaim_timing ITERATIONS
 * Prints launches per second, then the 99.9th percentile and the maximum of a call's microseconds. */
#include "common.h"

#include <stdbool.h>
#include <time.h>

/* As many launches as workloads.c makes in all its rounds. */
enum { ROUNDS = 5 };

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(session s, cl_kernel kernel, size_t launches, bool releases) {
    size_t calls = launches * (1 + releases);
    double *times = malloc((calls + 1) * sizeof *times), *next = times;
    CHECK(times);
    for (size_t i = 0; i <= calls; i++) times[i] = now_us(); /* so that no call pays for a page fault here */
    *next++ = now_us();
    for (size_t i = 0; i < launches; i++) {
        cl_event event;
        OK(LAUNCH(s.queue, kernel, &event));
        *next++ = now_us();
        if (!releases) continue;
        OK(clReleaseEvent(event));
        *next++ = now_us();
    }
    double seconds = (times[calls] - times[0]) / 1e6;
    for (size_t i = 0; i < calls; i++) times[i] = times[i + 1] - times[i];
    qsort(times, calls, sizeof *times, ascending);
    printf("%s %f %f %f\n", releases ? "released" : "leaked", launches / seconds, times[calls * 999 / 1000], times[calls - 1]);
    free(times);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && atol(argv[1]) > 0);
    size_t launches = ROUNDS * atol(argv[1]);
    session s = open_session();
    cl_kernel kernel = increment_kernel(s, int_buffer(s, 0));
    report(s, kernel, launches, true);
    report(s, kernel, launches, false);
    /* Figures from a driver that the proxy cannot reclaim from would mislead. */
    if (EXTENSION(clGetTeardownPlanOCLPROXY) && launches >= 10000) CHECK(plan_mentions("reclaimed events"));
}
