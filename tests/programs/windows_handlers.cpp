// Programs that still use OpenCL after main has returned.
#include "common.h"

static session s;
static cl_mem buffer;

static void start() { buffer = int_buffer(s = open_session(), 42); }

static void stop() {
    printf("%d\n", read_int(s, buffer));
    OK(clReleaseMemObject(buffer));
    close_session(s);
}

static void exit_handler() {
    atexit(stop);
    start();
}

static void static_destructor() {
    static struct Owner {
        ~Owner() { stop(); }
    } owner;
    start();
}

MAIN(CASE(exit_handler), CASE(static_destructor))
