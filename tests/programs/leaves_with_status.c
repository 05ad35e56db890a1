/* Exits with status 7 while its output is still buffered. */
#include "common.h"

static void count_and_exit(int tidy) {
    session s = open_session();
    cl_mem counter = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, counter);
    OK(LAUNCH(s.queue, kernel, NULL));
    printf("%d", read_int(s, counter));
    if (tidy) {
        OK(clReleaseKernel(kernel));
        OK(clReleaseMemObject(counter));
        close_session(s);
    }
    exit(7);
}

static void releasing_everything(void) { count_and_exit(1); }
static void releasing_nothing(void) { count_and_exit(0); }

MAIN(CASE(releasing_everything), CASE(releasing_nothing))
