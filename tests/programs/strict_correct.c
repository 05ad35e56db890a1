/* Programs in which strict mode must find nothing. */
#include "common.h"

static session s;
static cl_mem counter;
static cl_kernel kernel;

static void start(void) {
    s = open_session();
    kernel = increment_kernel(s, counter = int_buffer(s, 0));
    OK(LAUNCH(s.queue, kernel, NULL));
}

static void stop(void) {
    EXPECT(read_int(s, counter), 1);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(counter));
    close_session(s);
}

static void balances_everything(void) {
    start();
    OK(clRetainMemObject(counter));
    OK(clReleaseMemObject(counter));
    void *mapping = CREATE(clEnqueueMapBuffer, s.queue, counter, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL);
    OK(clEnqueueUnmapMemObject(s.queue, counter, mapping, 0, NULL, NULL));
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
    stop();
}

static void releases_in_an_early_handler(void) {
    atexit(stop);
    start();
}

static void releases_in_a_late_handler(void) {
    start();
    atexit(stop);
}

static int leave_to_destructor;
__attribute__((destructor)) static void destructor(void) {
    if (leave_to_destructor) stop();
}

static void releases_in_a_destructor(void) {
    start();
    leave_to_destructor = 1;
}

static void detaches(void) {
    start();
    CREATE(clCreateUserEvent, s.context);
    CREATE(clEnqueueMapBuffer, s.queue, counter, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL);
    OK(EXTENSION(clDetachOCLPROXY)());
}

static void detaches_its_context(void) {
    start();
    OK(EXTENSION(clDetachContextOCLPROXY)(s.context));
}

/* PoCL 3.1 returns a context together with the error. */
static void finds_no_gpu(void) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)first_platform(), 0};
    cl_int status;
    clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, &status);
    EXPECT(status, CL_DEVICE_NOT_FOUND);
    clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
}

/* Usage: strict_correct [CASE [STATUS]] */
int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(balances_everything), CASE(releases_in_an_early_handler), CASE(releases_in_a_late_handler),
                                      CASE(releases_in_a_destructor), CASE(detaches), CASE(detaches_its_context), CASE(finds_no_gpu)};
    OK(run_cases(cases, COUNT(cases), argc, argv));
    return argc > 2 ? atoi(argv[2]) : 0;
}
