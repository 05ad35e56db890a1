/* Times tiny launches on a real runtime. Usage: bench_launches LAUNCHES-IN-A-STRETCH */
#include "bench.h"

static session s;
static cl_kernel kernel;
static cl_mem counter;

static void queued(long i) {
    OK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    OK(LAUNCH(s.queue, kernel, NULL));
    if (i % 64 == 63) OK(clFinish(s.queue));
}

static void awaited(long i) {
    cl_event event;
    (void)i;
    OK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    OK(LAUNCH(s.queue, kernel, &event));
    OK(clWaitForEvents(1, &event));
    QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    OK(clReleaseEvent(event));
}

enum { STRETCHES = 21 };

/* A runtime's workers change their habits from moment to moment, so this gives the median stretch. */
static double time_loop(void (*launch)(long), long launches) {
    double times[STRETCHES];
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        double start = now();
        for (long i = 0; i < launches; i++) launch(i);
        OK(clFinish(s.queue));
        times[stretch] = (now() - start) / launches;
    }
    qsort(times, STRETCHES, sizeof *times, ascending);
    return times[STRETCHES / 2];
}

int main(int argc, char **argv) {
    EXPECT(argc, 2);
    long launches = atol(argv[1]);
    s = open_session();
    kernel = increment_kernel(s, counter = int_buffer(s, 0));
    figure("queued", time_loop(queued, launches), "ns");
    figure("awaited", time_loop(awaited, launches), "ns");
    EXPECT(read_int(s, counter), 2 * STRETCHES * launches);
}
