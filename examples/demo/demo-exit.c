/* A program that runs a last kernel from an exit handler, as a C++ global's destructor might. The handler is older than
 * the runtime, so it runs after the runtime has destroyed its compiler. */
#define CL_TARGET_OPENCL_VERSION 120
#include "check.h"

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem total;

static void count(size_t items) {
    cl_int result;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL), "launching");
    check(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL), "reading");
    printf("counted %zu more, which makes %d\n", items, result);
}

static void count_the_rest(void) {
    puts("in the exit handler");
    count(2);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    atexit(count_the_rest);
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(cl_int), &(cl_int){0}, NULL);
    const char *source = "kernel void count(global int *total) { atomic_inc(total); }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "building");
    kernel = clCreateKernel(program, "count", NULL);
    check(clSetKernelArg(kernel, 0, sizeof total, &total), "passing the total to the kernel");
    count(40);
    puts("returning 0 from main");
}
