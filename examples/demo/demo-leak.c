/* A program that asks for an event with each command, and never releases one. */
#define CL_TARGET_OPENCL_VERSION 120
#include "check.h"

#include <unistd.h>

enum { WARM_UP = 20000, LEAKS = 500000 };

static long resident_bytes(void) {
    long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld", &pages) != 1) check(CL_INVALID_VALUE, "reading /proc/self/statm");
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}

/* Gives the last event. */
static cl_event leak(cl_command_queue queue, int count) {
    cl_event event = NULL;
    while (count--) {
        check(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event), "enqueueing");
        if (count % 64 == 0) check(clFinish(queue), "finishing");
    }
    return event;
}

static cl_ulong end_time(cl_event event) {
    cl_ulong time;
    check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL), "reading a timestamp");
    return time;
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "making a queue");

    cl_event oldest = leak(queue, 1);
    cl_ulong ended = end_time(oldest);
    leak(queue, WARM_UP);
    long before = resident_bytes();
    leak(queue, LEAKS);
    printf("%ld bytes of memory for each of %d leaked events\n", (resident_bytes() - before) / LEAKS, LEAKS);
    printf("the oldest event has %s timestamp\n", end_time(oldest) == ended ? "the same" : "another");
}
