/* Gives a runtime NULL pointers, zero counts and short result buffers, and prints what it answers:
 *     stress_probes FIRST [SKIPPED...]
 *
 * Probes are numbered, and none depends on another. Each prints its number and name before its call, so a run that
 * crashes shows where the next can start. */
#include "common.h"

#include <CL/cl_ext.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/time.h>

typedef uintptr_t word;
enum { MOST_ARGUMENTS = 14, UNTOUCHED = 0x5a, LONGEST_PROBE_S = 20 };

static int probe = -1, first_probe;
static char **skipped;
static bool proxied, compiling;

static bool is_skipped(int number) {
    for (char **text = skipped; *text; text++)
        if (atoi(*text) == number) return true;
    return false;
}

/* Oclgrind spins for ever in some functions, which processor time shows sooner than the clock. */
static bool next_probe(void) {
    if (++probe < first_probe || is_skipped(probe)) return false;
    alarm(LONGEST_PROBE_S);
    if (!proxied) setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {compiling ? 10 : 0, 100000}}, NULL);
    return true;
}

static word call(void *function, const word *a) {
    word (*any)(word, word, word, word, word, word, word, word, word, word, word, word, word, word) = function;
    return any(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
}

static bool touched(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (((const unsigned char *)bytes)[i] != UNTOUCHED) return true;
    return false;
}

static session s;
static cl_mem buffer, other_buffer, part, image, other_image;
static cl_sampler sampler;
static cl_event finished, user_event;
static const char *source = "kernel void keep(global int *numbers) {}";
static char host[4096] __attribute__((aligned(4096)));
static const size_t origin[3], area[3] = {4, 4, 1}, one = 1;
static const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
static const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
static const cl_buffer_region region = {0, 64};

/* Where the calls write. */
static struct {
    cl_int status;
    cl_uint count;
    cl_event event;
    size_t pitch, slice;
    word list[1024];
} out;

/* Built only when a probe needs it, since most runs after a crash are short. */
static cl_program program(void) {
    static cl_program built;
    return built ? built : (built = build_program(s, source, "-cl-kernel-arg-info"));
}

static cl_kernel new_kernel(void) {
    cl_kernel made = CREATE(clCreateKernel, program(), "keep");
    OK(clSetKernelArg(made, 0, sizeof buffer, &buffer));
    return made;
}

static cl_kernel kernel(void) {
    static cl_kernel made;
    return made ? made : (made = new_kernel());
}

static cl_program unbuilt(void) { return CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL); }
static void *mapped(void) { return CREATE(clEnqueueMapBuffer, s.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 16, 0, NULL, NULL); }
static void CL_CALLBACK ignore(void) {}

static const unsigned char **binaries(size_t *size) {
    static unsigned char *binary;
    *size = QUERY(size_t, clGetProgramInfo, program(), CL_PROGRAM_BINARY_SIZES);
    binary = malloc(*size);
    OK(clGetProgramInfo(program(), CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return (const unsigned char **)&binary;
}

/* Zeroes the arguments in the mask. A function that makes something has its status in `out`. */
static void try_zeroing(void *function, word *arguments, size_t count, unsigned mask, bool makes) {
    for (size_t i = 0; i < count; i++)
        if (mask >> i & 1) arguments[i] = 0;
    memset(&out, UNTOUCHED, sizeof out);
    word result = call(function, arguments);
    OK(clFinish(s.queue));
    /* Intel's runtime gives an event with some errors, which the proxy withholds: see docs/compatibility.md. */
    if (!makes && (cl_int)result == CL_INVALID_EVENT_WAIT_LIST) out.event = NULL;
    printf("result %d, status %d, count %d, event %d, list %d\n", makes ? result != 0 : (cl_int)result, out.status, out.count,
           touched(&out.event, sizeof out.event) && out.event, touched(out.list, sizeof out.list));
}

/* The valid call comes twice, as a function's first call takes another way through the proxy. Then each argument is
 * zeroed alone, and with the next, which covers a count with its list. A function whose valid call is
 * skipped is left alone. */
#define PROBE(makes, function, ...)                                                              \
    for (size_t count = sizeof((word[]){__VA_ARGS__}) / sizeof(word), i = 0; i <= 2 * count; i++) { \
        unsigned mask = i < 2 ? 0 : (i % 2 ? 3u : 1u) << (i / 2 - 1);                            \
        if (!next_probe() || is_skipped(probe - i)) continue;                                    \
        printf("%d %s zeroing %#x: ", probe, #function, mask);                                   \
        try_zeroing(function, (word[MOST_ARGUMENTS]){__VA_ARGS__}, count, mask, makes);          \
    }
#define DOES(...) PROBE(false, __VA_ARGS__)
#define MAKES(...) PROBE(true, __VA_ARGS__, (word)&out.status)
#define WAITS 1, (word)&finished, (word)&out.event
#define ENQUEUES(function, ...) DOES(function, (word)s.queue, __VA_ARGS__, WAITS)

/* Every argument is passed as a word. */
#pragma GCC diagnostic ignored "-Wint-conversion"

static void probe_creation(void) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (word)s.platform, 0};
    const cl_properties none[] = {0}, normalized[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, 0};
    const cl_device_partition_property singly[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    const cl_mem_flags copied = CL_MEM_COPY_HOST_PTR;
    DOES(clGetPlatformIDs, 1, out.list, &out.count)
    DOES(clGetDeviceIDs, s.platform, CL_DEVICE_TYPE_ALL, 1, out.list, &out.count)
    DOES(clCreateSubDevices, s.device, singly, COUNT(out.list), out.list, &out.count)
    MAKES(clCreateContext, properties, 1, &s.device, ignore, host)
    MAKES(clCreateContextFromType, properties, CL_DEVICE_TYPE_ALL, ignore, host)
    MAKES(clCreateCommandQueue, s.context, s.device, CL_QUEUE_PROFILING_ENABLE)
    MAKES(clCreateCommandQueueWithProperties, s.context, s.device, none)
    MAKES(clCreateBuffer, s.context, copied, 64, host)
    MAKES(clCreateBufferWithProperties, s.context, none, copied, 64, host)
    MAKES(clCreateSubBuffer, buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region)
    MAKES(clCreateImage, s.context, copied, &format, &description, host)
    MAKES(clCreateImageWithProperties, s.context, none, copied, &format, &description, host)
    MAKES(clCreateImage2D, s.context, copied, &format, 4, 4, 16, host)
    MAKES(clCreateImage3D, s.context, copied, &format, 4, 4, 2, 16, 64, host)
    MAKES(clCreatePipe, s.context, CL_MEM_READ_WRITE, 4, 4, none)
    MAKES(clCreateSampler, s.context, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)
    MAKES(clCreateSamplerWithProperties, s.context, normalized)
    MAKES(clCreateUserEvent, s.context)
    PROBE(true, clSVMAlloc, s.context, CL_MEM_READ_WRITE, 64, 8)
    DOES(clGetSupportedImageFormats, s.context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 1, out.list, &out.count)
}

static void probe_commands(void) {
    const cl_mem two[] = {buffer, other_buffer};
    ENQUEUES(clEnqueueReadBuffer, buffer, CL_TRUE, 4, 16, host)
    ENQUEUES(clEnqueueWriteBuffer, buffer, CL_TRUE, 4, 16, host)
    ENQUEUES(clEnqueueCopyBuffer, buffer, other_buffer, 4, 4, 16)
    ENQUEUES(clEnqueueFillBuffer, buffer, host, 4, 4, 16)
    ENQUEUES(clEnqueueReadBufferRect, buffer, CL_TRUE, origin, origin, area, 4, 16, 4, 16, host)
    ENQUEUES(clEnqueueWriteBufferRect, buffer, CL_TRUE, origin, origin, area, 4, 16, 4, 16, host)
    ENQUEUES(clEnqueueCopyBufferRect, buffer, other_buffer, origin, origin, area, 4, 16, 4, 16)
    ENQUEUES(clEnqueueReadImage, image, CL_TRUE, origin, area, 16, 0, host)
    ENQUEUES(clEnqueueWriteImage, image, CL_TRUE, origin, area, 16, 0, host)
    ENQUEUES(clEnqueueCopyImage, image, other_image, origin, origin, area)
    ENQUEUES(clEnqueueFillImage, image, host, origin, area)
    ENQUEUES(clEnqueueCopyImageToBuffer, image, buffer, origin, area, 4)
    ENQUEUES(clEnqueueCopyBufferToImage, buffer, image, 4, origin, area)
    ENQUEUES(clEnqueueMigrateMemObjects, 2, two, CL_MIGRATE_MEM_OBJECT_HOST)
    ENQUEUES(clEnqueueUnmapMemObject, buffer, mapped())
    ENQUEUES(clEnqueueNativeKernel, ignore, host, 16, 1, &buffer, &(const void *){host})
    ENQUEUES(clEnqueueSVMFree, 1, &(void *){clSVMAlloc(s.context, CL_MEM_READ_WRITE, 64, 0)}, NULL, NULL)
    ENQUEUES(clEnqueueSVMMemcpy, CL_TRUE, host, host + 64, 16)
    MAKES(clEnqueueMapBuffer, s.queue, buffer, CL_TRUE, CL_MAP_READ, 4, 16, WAITS)
    MAKES(clEnqueueMapImage, s.queue, other_image, CL_TRUE, CL_MAP_READ, origin, area, &out.pitch, &out.slice, WAITS)
    DOES(clEnqueueMarkerWithWaitList, s.queue, WAITS)
    DOES(clEnqueueBarrierWithWaitList, s.queue, WAITS)
    DOES(clEnqueueMarker, s.queue, &out.event)
    DOES(clEnqueueBarrier, s.queue)
    DOES(clEnqueueWaitForEvents, s.queue, 1, &finished)
    DOES(clWaitForEvents, 1, &finished)
    DOES(clFlush, s.queue)
    DOES(clFinish, s.queue)
}

static void probe_lifetimes(void) {
    DOES(clSetEventCallback, finished, CL_SUBMITTED, ignore, host)
    DOES(clSetMemObjectDestructorCallback, buffer, ignore, host)
    DOES(clSetContextDestructorCallback, s.context, ignore, host)
    DOES(clSetUserEventStatus, CREATE(clCreateUserEvent, s.context), -1)
    DOES(clRetainDevice, s.device)
    DOES(clReleaseDevice, s.device)
    DOES(clRetainContext, CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL))
    DOES(clReleaseContext, CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL))
    DOES(clRetainMemObject, int_buffer(s, 0))
    DOES(clReleaseMemObject, int_buffer(s, 0))
    DOES(clRetainProgram, unbuilt())
    DOES(clReleaseProgram, unbuilt())
}

static void probe_programs(void) {
    size_t length = strlen(source), size;
    const char *name = "empty.h";
    MAKES(clCreateProgramWithSource, s.context, 1, &source, &length)
    MAKES(clCreateProgramWithBuiltInKernels, s.context, 1, &s.device, "none")
    MAKES(clCreateProgramWithBinary, s.context, 1, &s.device, &size, binaries(&size), out.list)
    DOES(clBuildProgram, unbuilt(), 1, &s.device, "-w", ignore, host)
    DOES(clCompileProgram, unbuilt(), 1, &s.device, "-w", 1, &(cl_program){unbuilt()}, &name, ignore, host)
    MAKES(clLinkProgram, s.context, 1, &s.device, "", 1, &(cl_program){unbuilt()}, ignore, host)
    MAKES(clCreateKernel, program(), "keep")
    MAKES(clCloneKernel, kernel())
    DOES(clCreateKernelsInProgram, program(), 1, out.list, &out.count)
    DOES(clSetKernelArg, new_kernel(), 0, sizeof buffer, &buffer)
    DOES(clSetKernelArg, new_kernel(), 1, sizeof buffer, &(cl_mem){NULL})
    ENQUEUES(clEnqueueNDRangeKernel, kernel(), 1, origin, &one, &one)
    ENQUEUES(clEnqueueTask, kernel())
}

static const struct form {
    const char *name;
    bool of_answer; /* The size counts from the answer's, and otherwise from zero. */
    int size;
    bool value, size_ret;
} forms[] = {
    {"for nothing", false, 0, false, false}, {"for the size", false, 0, false, true},
    {"with size 0", false, 0, true, true},   {"with size 1", false, 1, true, true},
    {"a byte short", true, -1, true, true},  {"short, with no size_ret", true, -1, true, false},
    {"exactly", true, 0, true, false},       {"with a byte to spare", true, 1, true, true},
    {"with no buffer", true, 0, false, true}, {"short, with no buffer", false, 1, false, true},
};

static void try_query(void *function, word *arguments, size_t count, cl_uint name, const struct form *form) {
    static char value[1 << 14];
    size_t needed = 0, size_ret = UNTOUCHED * (SIZE_MAX / 255);
    word *last = arguments + count;
    last[0] = name, last[3] = (word)&needed;
    if ((cl_int)call(function, arguments)) needed = 0; /* Intel's runtime then stores what was on its stack. */
    size_t size = form->of_answer && needed ? needed + form->size : (size_t)abs(form->size);
    CHECK(size < sizeof value);
    memset(value, UNTOUCHED, sizeof value);
    static char binary[1 << 20];
    if (name == CL_PROGRAM_BINARIES) memcpy(value, &(char *){binary}, sizeof(char *)); /* This query reads its buffer. */
    last[1] = size, last[2] = form->value ? (word)value : 0, last[3] = form->size_ret ? (word)&size_ret : 0;
    cl_int status = call(function, arguments);

    /* The proxy hides some extensions, and logs and binaries vary. */
    bool varies = name == CL_PLATFORM_EXTENSIONS || name == CL_PLATFORM_EXTENSIONS_WITH_VERSION || name == CL_DEVICE_EXTENSIONS ||
                  name == CL_DEVICE_EXTENSIONS_WITH_VERSION || name == CL_PROGRAM_BUILD_LOG;
    printf("status %d, needs %zu, size_ret %s, written %d, overrun %d\n", status, varies ? 0 : needed,
           size_ret == needed ? "right" : touched(&size_ret, sizeof size_ret) ? "wrong" : "untouched",
           touched(value, size), name != CL_PROGRAM_BINARIES && touched(value + size, 64));
}

#define ASKS(function, first_name, last_name, ...)                                                        \
    for (cl_uint name = first_name; name <= last_name; name++)                                            \
        for (size_t i = 0; i < COUNT(forms); i++) {                                                       \
            if (!next_probe()) continue;                                                                  \
            printf("%d %s(%s) %#x %s: ", probe, #function, #__VA_ARGS__, name, forms[i].name);            \
            try_query(function, (word[MOST_ARGUMENTS]){__VA_ARGS__}, sizeof((word[]){__VA_ARGS__}) / sizeof(word), name, &forms[i]); \
        }

/* Most ranges end with a name that does not exist. */
static void probe_queries(void) {
    ASKS(clGetPlatformInfo, CL_PLATFORM_PROFILE, CL_PLATFORM_EXTENSIONS_WITH_VERSION + 1, s.platform)
    ASKS(clGetDeviceInfo, CL_DEVICE_TYPE, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED + 1, s.device)
    ASKS(clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT, CL_CONTEXT_NUM_DEVICES + 1, s.context)
    ASKS(clGetCommandQueueInfo, CL_QUEUE_CONTEXT, CL_QUEUE_PROPERTIES_ARRAY + 1, s.queue)
    ASKS(clGetMemObjectInfo, CL_MEM_TYPE, CL_MEM_PROPERTIES + 1, buffer)
    ASKS(clGetMemObjectInfo, CL_MEM_TYPE, CL_MEM_PROPERTIES + 1, part)
    ASKS(clGetImageInfo, CL_IMAGE_FORMAT, CL_IMAGE_NUM_SAMPLES + 1, image)
    ASKS(clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT, CL_SAMPLER_PROPERTIES + 1, sampler)
    ASKS(clGetEventInfo, CL_EVENT_COMMAND_QUEUE, CL_EVENT_CONTEXT + 1, finished)
    ASKS(clGetEventInfo, CL_EVENT_COMMAND_QUEUE, CL_EVENT_CONTEXT + 1, user_event)
    ASKS(clGetEventProfilingInfo, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_COMPLETE, finished)
    ASKS(clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT + 1, program())
    ASKS(clGetProgramBuildInfo, CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE + 1, program(), s.device)
    ASKS(clGetProgramBuildInfo, CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_STATUS, program(), NULL)
    ASKS(clGetKernelInfo, CL_KERNEL_FUNCTION_NAME, CL_KERNEL_ATTRIBUTES, kernel())
    ASKS(clGetKernelArgInfo, CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_NAME + 1, kernel(), 0)
    ASKS(clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_GLOBAL_WORK_SIZE + 1, kernel(), s.device)
    ASKS(clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_WORK_GROUP_SIZE, kernel(), NULL)
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    first_probe = atoi(argv[1]), skipped = argv + 2;
    setvbuf(stdout, NULL, _IONBF, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    s = open_session();
    proxied = EXTENSION(clDetachOCLPROXY);
    buffer = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, 1024, NULL);
    other_buffer = CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, 1024, NULL);
    part = CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    image = CREATE(clCreateImage, s.context, CL_MEM_READ_WRITE, &format, &description, NULL);
    other_image = CREATE(clCreateImage, s.context, CL_MEM_READ_WRITE, &format, &description, NULL);
    sampler = CREATE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
    user_event = CREATE(clCreateUserEvent, s.context);
    OK(clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 0, 1024, host, 0, NULL, &finished));
    OK(clWaitForEvents(1, &finished));

    printf("%s\n", proxied ? "proxied" : "bare");
    probe_creation();
    probe_commands();
    probe_lifetimes();
    compiling = true;
    probe_programs();
    probe_queries();
    _exit(0); /* A runtime need not survive tearing down what these calls have made. */
}
