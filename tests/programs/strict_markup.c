/* Has markup and terminal escapes in a label, a kernel's name and a path. */
#include "common.h"

#define MARKUP "<img src=x onerror=alert(1)></svg>\033[2J\xc2\x9b\xe2\x80\xae\nforged"

int main(void) {
    session s = open_session();
    cl_mem buffer = int_buffer(s, 0);
    label(buffer, MARKUP);
    OK(clReleaseMemObject(buffer));
    clReleaseMemObject(buffer);
    /* Only the test driver takes such a kernel name. */
    build_kernel(s, "kernel void " MARKUP "() {}", MARKUP);
#line 1 "/src/<img src=x onerror=alert(2)>\033[2J.c"
    label(int_buffer(s, 0), MARKUP);
    close_session(s);
}
