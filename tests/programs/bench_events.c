/* Times each call of a loop that releases each launch's event, and of one that leaks it. Usage: bench_events LAUNCHES */
#include "bench.h"

static void report(session s, cl_kernel kernel, size_t launches, bool releases) {
    size_t calls = launches * (1 + releases);
    double *times = malloc((calls + 1) * sizeof *times), *next = times;
    CHECK(times);
    for (size_t i = 0; i <= calls; i++) times[i] = now(); /* so that no call pays for a page fault here */
    *next++ = now();
    for (size_t i = 0; i < launches; i++) {
        cl_event event;
        OK(LAUNCH(s.queue, kernel, &event));
        *next++ = now();
        if (!releases) continue;
        OK(clReleaseEvent(event));
        *next++ = now();
    }
    figure(releases ? "released" : "leaked", (times[calls] - times[0]) / launches, "ns");
    for (size_t i = 0; i < calls; i++) times[i] = times[i + 1] - times[i];
    qsort(times, calls, sizeof *times, ascending);
    figure(releases ? "released-p99.9" : "leaked-p99.9", times[calls * 999 / 1000], "ns");
    figure(releases ? "released-slowest" : "leaked-slowest", times[calls - 1], "ns");
    free(times);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && atol(argv[1]) > 0);
    size_t launches = atol(argv[1]);
    session s = open_session();
    cl_kernel kernel = increment_kernel(s, int_buffer(s, 0));
    report(s, kernel, launches, true);
    report(s, kernel, launches, false);
    /* Figures from a driver that the proxy cannot reclaim from would mislead. */
    if (EXTENSION(clGetTeardownPlanOCLPROXY) && launches >= 10000) CHECK(plan_mentions("reclaimed events"));
}
