/* A program with two common bugs: it releases a buffer twice, and it leaks the rest. */
#define CL_TARGET_OPENCL_VERSION 120
#include "check.h"

#include <oclproxy.h>

static cl_platform_id platform;

/* The proxy's own functions are NULL when it is absent. */
#define PROXY_FUNCTION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static void *labelled(void *object, const char *label) {
    clSetObjectLabelOCLPROXY_fn set_label = PROXY_FUNCTION(clSetObjectLabelOCLPROXY);
    if (!object) check(CL_INVALID_VALUE, label);
    if (set_label) check(set_label(object, label), "labelling");
    return object;
}

static void print_teardown_plan(void) {
    clGetTeardownPlanOCLPROXY_fn get_plan = PROXY_FUNCTION(clGetTeardownPlanOCLPROXY);
    if (!get_plan) return;
    char plan[4096];
    check(get_plan(sizeof plan, plan, NULL), "getting the plan");
    printf("\nleaving without releasing the rest; the proxy's plan for it:\n%s", plan);
}

static cl_mem new_buffer(cl_context context, cl_int value, const char *label) {
    return labelled(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL), label);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = labelled(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), "demo");
    cl_command_queue queue = labelled(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL), "work");
    const char *source = "kernel void twice(global int *number) { *number *= 2; }";
    cl_program program = labelled(clCreateProgramWithSource(context, 1, &source, NULL, NULL), "arithmetic");
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "building");
    cl_kernel kernel = labelled(clCreateKernel(program, "twice", NULL), "twice");

    /* Each round's new buffer may get the address of the one just released. */
    cl_mem scratch, answer;
    int rounds = 0;
    do {
        scratch = new_buffer(context, 0, "scratch");
        check(clReleaseMemObject(scratch), "releasing scratch");
        answer = new_buffer(context, 21, "answer");
        if (answer == scratch || ++rounds == 100) break;
    } while (clReleaseMemObject(answer) == CL_SUCCESS);
    printf("released \"scratch\", then made \"answer\", which has %s handle\n", answer == scratch ? "the same" : "a new");
    printf("releasing \"scratch\" again returns %d\n", clReleaseMemObject(scratch));

    cl_event done;
    cl_int result;
    check(clSetKernelArg(kernel, 0, sizeof answer, &answer), "passing \"answer\" to the kernel");
    check(clEnqueueTask(queue, kernel, 0, NULL, &done), "launching");
    labelled(done, "launch");
    check(clEnqueueReadBuffer(queue, answer, CL_TRUE, 0, sizeof result, &result, 1, &done, NULL), "reading \"answer\"");
    printf("21 * 2 = %d\n", result);

    print_teardown_plan();
}
