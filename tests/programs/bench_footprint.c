/* Measures start-up, an idle second, live objects and exit. Usage: bench_footprint OBJECTS */
#include "bench.h"

#include <sys/resource.h>

static double resident_bytes(void) {
    long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%*d %ld", &pages) == 1 && !fclose(file));
    return (double)pages * getpagesize();
}

static long wake_ups(void) {
    struct rusage usage;
    OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_nvcsw;
}

static void idle(void) {
    usleep(1200 * 1000); /* Under `oclproxy run` the last creation sets a timer of one second. */
    double before = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    long woken = wake_ups();
    sleep(1);
    figure("idle-second", nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - before, "ns");
    figure("idle-second", wake_ups() - woken - 1, "wake-ups");
}

int main(int argc, char **argv) {
    EXPECT(argc, 2);
    double start = now();
    session s = open_session();
    figure("start", now() - start, "ns");
    figure("start", resident_bytes(), "B");
    OK(LAUNCH(s.queue, increment_kernel(s, int_buffer(s, 0)), NULL));
    OK(clFinish(s.queue));

    long objects = atol(argv[1]);
    double before = resident_bytes();
    for (long i = 0; i < objects; i++) int_buffer(s, 0);
    if (objects) figure("live-object", (resident_bytes() - before) / objects, "B");
    else idle();
    time_exit("exit");
}
