/* Times each feature on the test driver, for each unit of its size. Usage: bench_features SCALE */
#include "bench.h"

#include <pthread.h>

static session s;

#define EACH(i, size) for (int i = 0; i < (size); i++)
#define ARRAY(type, name, size) type *name = calloc(size, sizeof(type))

/* Each gives how many units it has been through. */

static int wait_list(int size) {
    enum { LISTS = 100 };
    ARRAY(cl_event, events, size);
    EACH(i, size) events[i] = marker(s, NULL);
    EACH(i, LISTS) OK(clEnqueueBarrierWithWaitList(s.queue, size, events, NULL));
    EACH(i, size) OK(clReleaseEvent(events[i]));
    return LISTS * size;
}

static void CL_CALLBACK count_call(cl_event event, cl_int status, void *calls) { (void)event, (void)status, ++*(int *)calls; }

static int callbacks(int size) {
    int calls = 0;
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    EACH(i, size) {
        cl_event event = marker(s, i ? NULL : gate);
        OK(clSetEventCallback(event, CL_COMPLETE, count_call, &calls));
        OK(clReleaseEvent(event));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(s.queue));
    OK(clReleaseEvent(gate));
    EXPECT(calls, size);
    return size;
}

static int handle_queries(int size) {
    ARRAY(cl_mem, buffers, size);
    EACH(i, size) buffers[i] = int_buffer(s, 0);
    EACH(round, 10) EACH(i, size) EXPECT(QUERY(cl_context, clGetMemObjectInfo, buffers[i], CL_MEM_CONTEXT), s.context);
    EACH(i, size) OK(clReleaseMemObject(buffers[i]));
    return 10 * size;
}

static int retains(int size) {
    cl_mem buffer = int_buffer(s, 0);
    EACH(i, size) OK(clRetainMemObject(buffer));
    EACH(i, size + 1) OK(clReleaseMemObject(buffer));
    return size;
}

static int arguments(int size) {
    enum { LAUNCHES = 200 };
    ARRAY(char, source, 32 * (size + 1));
    ARRAY(cl_mem, buffers, size);
    char *end = source + sprintf(source, "kernel void wide(");
    EACH(i, size) end += sprintf(end, "global int *a%d%s", i, i + 1 < size ? ", " : ") {}");
    cl_kernel kernel = build_kernel(s, source, "wide");
    EACH(i, size) buffers[i] = int_buffer(s, 0);
    EACH(launch, LAUNCHES) {
        EACH(i, size) OK(clSetKernelArg(kernel, i, sizeof *buffers, &buffers[i]));
        OK(LAUNCH(s.queue, kernel, NULL));
    }
    OK(clReleaseKernel(kernel));
    EACH(i, size) OK(clReleaseMemObject(buffers[i]));
    return LAUNCHES * size;
}

static int sub_buffers(int size) {
    cl_mem whole = CREATE(clCreateBuffer, s.context, 0, 128 * size, NULL);
    ARRAY(cl_mem, parts, size);
    EACH(i, size) parts[i] = CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){128 * i, 128}));
    OK(clReleaseMemObject(whole));
    EACH(i, size) OK(clReleaseMemObject(parts[i]));
    return size;
}

/* The test driver finds its newest pointer first. */
static int mappings(int size) {
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, size, NULL);
    ARRAY(void *, mapped, size);
    EACH(i, size) mapped[i] = CREATE(clEnqueueMapBuffer, s.queue, buffer, CL_TRUE, CL_MAP_READ, i, 1, 0, NULL, NULL);
    EACH(i, size) OK(clEnqueueUnmapMemObject(s.queue, buffer, mapped[size - 1 - i], 0, NULL, NULL));
    OK(clReleaseMemObject(buffer));
    return size;
}

static int svm(int size) {
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    ARRAY(void *, pointers, size);
    EACH(i, size) {
        CHECK(pointers[i] = clSVMAlloc(s.context, 0, 64, 0));
        OK(clSetKernelArgSVMPointer(kernel, 0, pointers[i]));
        OK(LAUNCH(s.queue, kernel, NULL));
    }
    EACH(i, size) clSVMFree(s.context, pointers[size - 1 - i]);
    OK(clReleaseKernel(kernel));
    return size;
}

static int command_buffer(int size) {
    cl_mem counter = int_buffer(s, 0);
    cl_kernel kernel = increment_kernel(s, counter);
    cl_command_buffer_khr commands = CREATE(EXTENSION(clCreateCommandBufferKHR), 1, &s.queue, NULL);
    clCommandNDRangeKernelKHR_fn record = EXTENSION(clCommandNDRangeKernelKHR);
    cl_mutable_command_khr command;
    EACH(i, size) OK(record(commands, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL, &command));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    EACH(replay, 10) OK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(counter));
    return size;
}

static session *open_sessions(int size) {
    ARRAY(session, all, size);
    EACH(i, size) all[i] = open_session();
    return all;
}

static int contexts(int size) {
    session *all = open_sessions(size);
    EACH(i, size) close_session(all[i]);
    return size;
}

/* Without the proxy there is no detach, and the program releases the same objects itself. */
static int detach_each(int size) {
    clDetachContextOCLPROXY_fn detach = EXTENSION(clDetachContextOCLPROXY);
    session *all = open_sessions(size);
    EACH(i, size) detach ? OK(detach(all[i].context)) : close_session(all[i]);
    return size;
}

static pthread_barrier_t all_joined;

static void *churn(void *unused) {
    OK(clReleaseMemObject(int_buffer(s, 0)));
    pthread_barrier_wait(&all_joined);
    return unused;
}

static int threads(int size) {
    ARRAY(pthread_t, all, size);
    OK(pthread_barrier_init(&all_joined, NULL, size));
    EACH(i, size) OK(pthread_create(&all[i], NULL, churn, NULL));
    EACH(i, size) OK(pthread_join(all[i], NULL));
    return size;
}

static int detach_all(int size) {
    clDetachOCLPROXY_fn detach = EXTENSION(clDetachOCLPROXY);
    session *all = open_sessions(size);
    if (detach) OK(detach());
    else EACH(i, size) close_session(all[i]);
    return size;
}

#define FEATURE(function, size) {#function, function, size}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(int size);
        int size;
    } features[] = {
        FEATURE(wait_list, 100), FEATURE(callbacks, 10000), FEATURE(handle_queries, 10000), FEATURE(retains, 10000),
        FEATURE(arguments, 20), FEATURE(sub_buffers, 10000), FEATURE(mappings, 10000), FEATURE(svm, 10000),
        FEATURE(command_buffer, 1000), FEATURE(contexts, 1000), FEATURE(detach_each, 1000), FEATURE(threads, 50),
        FEATURE(detach_all, 1000),
    };
    EXPECT(argc, 2);
    s = open_session();
    for (size_t i = 0; i < COUNT(features); i++) {
        double start = now();
        int units = features[i].run(1 + (features[i].size - 1) * atof(argv[1]));
        figure(features[i].name, (now() - start) / units, "ns");
    }
}
