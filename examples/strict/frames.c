/* Uploads frames and adds up how long each upload took. It has a bug, which docs/strict.md tracks down. */
#define CL_TARGET_OPENCL_VERSION 120
#include "../demo/check.h"

static char pixels[1 << 20];

static cl_ulong timestamp(cl_event event, cl_profiling_info which) {
    cl_ulong time;
    check(clGetEventProfilingInfo(event, which, sizeof time, &time, NULL), "profiling");
    return time;
}

static cl_ulong upload(cl_context context, cl_command_queue queue, int blank) {
    cl_mem frame = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels, NULL);
    if (blank) return 0;
    cl_event done;
    check(clEnqueueWriteBuffer(queue, frame, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, &done), "uploading");
    cl_ulong took = timestamp(done, CL_PROFILING_COMMAND_END) - timestamp(done, CL_PROFILING_COMMAND_START);
    clReleaseEvent(done);
    clReleaseMemObject(frame);
    return took;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_ulong total = 0;
    for (int i = 0; i < 1000; i++) total += upload(context, queue, i % 4 == 0);
    printf("uploads took %.0f ms\n", total / 1e6);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
