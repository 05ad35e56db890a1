/* An OpenCL driver that does no work, so that a benchmark sees only what lies between it and the program.
 * It has just the functions that the benchmarks and the proxy call. */
#include "common.h"

#include <CL/cl_icd.h>

/* Most parameters are there only to match the API. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct {
    const cl_icd_dispatch *dispatch;
} object;

static const cl_icd_dispatch dispatch;
static object platform = {&dispatch}, device = {&dispatch};

static void *create(cl_int *status) {
    object *made = malloc(sizeof *made);
    if (made) made->dispatch = &dispatch;
    if (status) *status = made ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return made;
}

/* Nothing retains, so the first release is the last. */
static cl_int release(void *made) {
    free(made);
    return CL_SUCCESS;
}

static cl_int succeed(void *any) { return CL_SUCCESS; }

#define ANSWER_PARAMETERS size_t room, void *to, size_t *size_ret
#define ANSWER(value) answer(&(value), sizeof(value), room, to, size_ret)

static cl_int answer(const void *from, size_t size, ANSWER_PARAMETERS) {
    if (to && room < size) return CL_INVALID_VALUE;
    if (to) memcpy(to, from, size);
    if (size_ret) *size_ret = size;
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *to, cl_uint *count) {
    if (to) *to = (cl_platform_id)&platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int list_devices(cl_platform_id of, cl_device_type type, cl_uint room, cl_device_id *to, cl_uint *count) {
    if (to) *to = (cl_device_id)&device;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id of, cl_platform_info name, ANSWER_PARAMETERS) {
    switch (name) {
    case CL_PLATFORM_VERSION: return ANSWER("OpenCL 1.2 idle");
    case CL_PLATFORM_EXTENSIONS: return ANSWER("cl_khr_icd");
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_ICD_SUFFIX_KHR: return ANSWER("IDLE");
    default: return CL_INVALID_VALUE;
    }
}

static cl_int device_info(cl_device_id of, cl_device_info name, ANSWER_PARAMETERS) {
    return name == CL_DEVICE_PLATFORM ? ANSWER((void *){&platform}) : CL_INVALID_VALUE;
}

static cl_int queue_info(cl_command_queue of, cl_command_queue_info name, ANSWER_PARAMETERS) {
    return name == CL_QUEUE_PROPERTIES ? ANSWER((cl_command_queue_properties){CL_QUEUE_PROFILING_ENABLE}) : CL_INVALID_VALUE;
}

static cl_int kernel_info(cl_kernel of, cl_kernel_info name, ANSWER_PARAMETERS) {
    return name == CL_KERNEL_NUM_ARGS ? ANSWER((cl_uint){3}) : CL_INVALID_VALUE;
}

static cl_int event_info(cl_event event, cl_event_info name, ANSWER_PARAMETERS) {
    switch (name) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return ANSWER((cl_int){CL_COMPLETE});
    case CL_EVENT_COMMAND_TYPE: return ANSWER((cl_command_type){CL_COMMAND_NDRANGE_KERNEL});
    default: return CL_INVALID_VALUE;
    }
}

static cl_int profiling_info(cl_event event, cl_profiling_info name, ANSWER_PARAMETERS) { return ANSWER((cl_ulong){name}); }

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status) {
    return create(status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id on, cl_command_queue_properties properties, cl_int *status) {
    return create(status);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    return create(status);
}

static cl_program create_program(cl_context context, cl_uint count, const char **sources, const size_t *sizes, cl_int *status) {
    return create(status);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) { return create(status); }

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) { return CL_SUCCESS; }

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint count, const cl_event *waits, cl_event *event) {
    cl_int status = CL_SUCCESS;
    if (event) *event = create(&status);
    return status;
}

/* The proxy reclaims only where a user event can stand in for what it took. */
static cl_event create_user_event(cl_context context, cl_int *status) { return create(status); }

static cl_int wait_for(cl_uint count, const cl_event *events) { return CL_SUCCESS; }

static void *find_function(const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return list_platforms;
    return strcmp(name, "clGetPlatformInfo") == 0 ? platform_info : NULL;
}

static void *find_platform_function(cl_platform_id of, const char *name) { return find_function(name); }

void *clGetExtensionFunctionAddress(const char *name) { return find_function(name); }

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = platform_info,
    .clGetDeviceIDs = list_devices,
    .clGetDeviceInfo = device_info,
    .clGetCommandQueueInfo = queue_info,
    .clGetKernelInfo = kernel_info,
    .clGetExtensionFunctionAddressForPlatform = find_platform_function,
    .clCreateContext = create_context,
    .clCreateCommandQueue = create_queue,
    .clCreateBuffer = create_buffer,
    .clCreateProgramWithSource = create_program,
    .clBuildProgram = build,
    .clCreateKernel = create_kernel,
    .clSetKernelArg = set_argument,
    .clEnqueueNDRangeKernel = launch,
    .clWaitForEvents = wait_for,
    .clCreateUserEvent = create_user_event,
    .clSetUserEventStatus = (void *)succeed,
    .clGetEventInfo = event_info,
    .clGetEventProfilingInfo = profiling_info,
    .clFlush = (void *)succeed,
    .clFinish = (void *)succeed,
    .clReleaseContext = (void *)release,
    .clReleaseCommandQueue = (void *)release,
    .clReleaseMemObject = (void *)release,
    .clReleaseProgram = (void *)release,
    .clReleaseKernel = (void *)release,
    .clReleaseEvent = (void *)release,
};
