/* Times an iteration of each workload. Usage: bench_calls ITERATIONS BYSTANDERS */
#include "bench.h"

#include <pthread.h>

/* The quickest round is the one least disturbed by other processes. */
enum { ROUNDS = 5, MAX_THREADS = 2 };

static session shared;
static cl_program program;
static long iterations;

/* What one thread works with. Threads share the context and the program. */
typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem from, to;
} tools;

static void set_argument(const tools *t) { OK(clSetKernelArg(t->kernel, 0, sizeof t->from, &t->from)); }

static void set_all_arguments(const tools *t) {
    const cl_int factor = 3;
    set_argument(t);
    OK(clSetKernelArg(t->kernel, 1, sizeof t->to, &t->to));
    OK(clSetKernelArg(t->kernel, 2, sizeof factor, &factor));
}

static void churn_buffer(const tools *t) {
    (void)t;
    OK(clReleaseMemObject(int_buffer(shared, 0)));
}

static void churn_event(const tools *t) {
    cl_event event;
    OK(LAUNCH(t->queue, t->kernel, &event));
    OK(clReleaseEvent(event));
}

static void profile_launch(const tools *t) {
    cl_event event;
    set_all_arguments(t);
    OK(LAUNCH(t->queue, t->kernel, &event));
    OK(clWaitForEvents(1, &event));
    cl_ulong start = QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    CHECK(start <= QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END));
    OK(clReleaseEvent(event));
}

typedef struct {
    const char *name;
    void (*iteration)(const tools *);
    int threads;
    size_t bystanders; /* buffers that are alive meanwhile */
} workload;

static void *work(void *chosen) {
    tools t = {CREATE(clCreateCommandQueue, shared.context, shared.device, CL_QUEUE_PROFILING_ENABLE),
               CREATE(clCreateKernel, program, "scale"), int_buffer(shared, 1), int_buffer(shared, 0)};
    set_all_arguments(&t);
    for (long i = 0; i < iterations; i++) ((const workload *)chosen)->iteration(&t);
    OK(clFinish(t.queue));
    OK(clReleaseKernel(t.kernel));
    OK(clReleaseMemObject(t.from));
    OK(clReleaseMemObject(t.to));
    OK(clReleaseCommandQueue(t.queue));
    return NULL;
}

static double time_round(workload w) {
    pthread_t threads[MAX_THREADS];
    double start = now();
    for (int i = 0; i < w.threads; i++) OK(pthread_create(&threads[i], NULL, work, &w));
    for (int i = 0; i < w.threads; i++) OK(pthread_join(threads[i], NULL));
    return now() - start;
}

static void report(workload w) {
    cl_mem *bystanders = malloc(w.bystanders * sizeof *bystanders);
    for (size_t i = 0; i < w.bystanders; i++) bystanders[i] = int_buffer(shared, 0);
    double quickest = time_round(w);
    for (int round = 1; round < ROUNDS; round++) {
        double elapsed = time_round(w);
        if (elapsed < quickest) quickest = elapsed;
    }
    figure(w.name, quickest / iterations, "ns");
    for (size_t i = 0; i < w.bystanders; i++) OK(clReleaseMemObject(bystanders[i]));
    free(bystanders);
}

int main(int argc, char **argv) {
    CHECK(argc == 3 && (iterations = atol(argv[1])) > 0);
    shared = open_session();
    program = build_program(shared, "kernel void scale(global int *from, global int *to, int by) { *to = *from * by; }", NULL);
    report((workload){"arg", set_argument, 1, 0});
    report((workload){"buffer", churn_buffer, 1, 0});
    report((workload){"event", churn_event, 1, 0});
    report((workload){"step", profile_launch, 1, 0});
    report((workload){"step-2threads", profile_launch, 2, 0});
    report((workload){"step-1M-live", profile_launch, 1, atol(argv[2])});
    OK(clReleaseProgram(program));
    close_session(shared);
}
