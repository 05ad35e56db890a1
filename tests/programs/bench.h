/* What the benchmarks' programs share. Each prints lines of a name, a figure and a unit. */
#include "scripted.h"

#include <time.h>

static inline double nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static inline double now(void) { return nanoseconds(CLOCK_MONOTONIC); }

static inline void figure(const char *name, double value, const char *unit) { printf("%s %f %s\n", name, value, unit); }

/* The benchmark replaces this with the time from here to the end of the process. */
static inline void time_exit(const char *name) { figure(name, nanoseconds(CLOCK_REALTIME), "until-exit"); }

static inline int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
