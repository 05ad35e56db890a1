/* Runs one kernel and leaves everything to exit. It prints the time at which main returns, in nanoseconds. */
#include "common.h"

#include <time.h>

int main(void) {
    session s = open_session();
    OK(LAUNCH(s.queue, increment_kernel(s, int_buffer(s, 0)), NULL));
    OK(clFinish(s.queue));
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%lld\n", now.tv_sec * 1000000000LL + now.tv_nsec);
}
