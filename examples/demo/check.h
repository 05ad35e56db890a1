/* Ends a demo at its first error. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cl_int status, const char *doing) {
    if (status == CL_SUCCESS) return;
    printf("%s failed with error %d\n", doing, status);
    fflush(stdout);
    _Exit(1); /* exit cannot be called again from an exit handler */
}
