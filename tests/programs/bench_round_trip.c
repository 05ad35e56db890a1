/* The loop of tests/bench/module_test.go, in C. For each number of iterations that it reads, it prints their nanoseconds. */
#include "bench.h"

int main(int argc, char **argv) {
    EXPECT(argc, 3);
    const char *source = argv[1];
    size_t items = strtoul(argv[2], NULL, 10), size = items * sizeof(float);
    cl_device_id device;
    OK(clGetDeviceIDs(first_platform(), CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_command_queue queue = CREATE(clCreateCommandQueue, context, device, 0);
    cl_program program = CREATE(clCreateProgramWithSource, context, 1, &source, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = CREATE(clCreateKernel, program, "step_up");
    cl_mem buffer = CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE, size, NULL);
    float *values = calloc(1, size);
    for (int iterations; scanf("%d", &iterations) == 1;) {
        double start = now();
        for (int i = 0; i < iterations; i++) {
            OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
            OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
            OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
            OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
        }
        printf("%.0f\n", now() - start);
        fflush(stdout);
    }
}
