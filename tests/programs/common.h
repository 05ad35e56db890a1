/* What the C and C++ test programs share. Include it first. */
#ifndef COMMON_H
#define COMMON_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <oclproxy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <posix.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Leaves through _exit, so that a check may fail in a callback or an exit handler. */
static inline void expect_at(const char *file, int line, const char *what, long long got, long long want) {
    if (got == want) return;
    fflush(stdout);
    fprintf(stderr, "%s:%d: %s is %lld, want %lld\n", file, line, what, got, want);
    _exit(1);
}

#define EXPECT(got, want) expect_at(__FILE__, __LINE__, #got, (long long)(got), (long long)(want))
#define CHECK(condition) expect_at(__FILE__, __LINE__, #condition, !!(condition), 1)
#define OK(call) expect_at(__FILE__, __LINE__, #call, (call), CL_SUCCESS)

/* Calls a function whose last parameter is errcode_ret, which it supplies and checks:
 *     cl_event event = CREATE(clCreateUserEvent, context); */
#define CREATE(function, ...)                                                      \
    ({                                                                             \
        cl_int status_ = 1;                                                        \
        __typeof__(function(__VA_ARGS__, NULL)) made_ = function(__VA_ARGS__, &status_); \
        expect_at(__FILE__, __LINE__, #function, status_, CL_SUCCESS);             \
        made_;                                                                     \
    })

/* The answer to a query of fixed size:
 *     cl_context context = QUERY(cl_context, clGetMemObjectInfo, buffer, CL_MEM_CONTEXT); */
#define QUERY(type, function, ...)                                    \
    ({                                                                \
        type answer_;                                                 \
        OK(function(__VA_ARGS__, sizeof answer_, &answer_, NULL));    \
        answer_;                                                      \
    })

static inline cl_platform_id first_platform(void) {
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    return platform;
}

/* An extension function of the first platform, or NULL. Its type is NAME_fn. */
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(first_platform(), #name))

/* Does nothing without the proxy. */
static inline void label(void *object, const char *text) {
    clSetObjectLabelOCLPROXY_fn set_label = EXTENSION(clSetObjectLabelOCLPROXY);
    if (set_label) OK(set_label(object, text));
}

/* Whether the proxy's teardown plan has this text. No other thread may be making objects. */
static inline int plan_mentions(const char *text) {
    clGetTeardownPlanOCLPROXY_fn get_plan = EXTENSION(clGetTeardownPlanOCLPROXY);
    size_t size;
    OK(get_plan(0, NULL, &size));
    size += 4096; /* The proxy's own work in the background can lengthen it. */
    char *plan = (char *)malloc(size);
    OK(get_plan(size, plan, NULL));
    int found = strstr(plan, text) != NULL;
    free(plan);
    return found;
}

/* A context and a profiling queue on the first device of the first platform. */
typedef struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} session;

static inline session open_session(void) {
    session s;
    s.platform = first_platform();
    OK(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    s.context = CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL);
    s.queue = CREATE(clCreateCommandQueue, s.context, s.device, CL_QUEUE_PROFILING_ENABLE);
    return s;
}

static inline void close_session(session s) {
    OK(clFinish(s.queue));
    OK(clReleaseCommandQueue(s.queue));
    OK(clReleaseContext(s.context));
}

static inline cl_mem int_buffer(session s, cl_int value) {
    return CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof value, &value);
}

static inline cl_int read_int(session s, cl_mem buffer) {
    cl_int value = -1;
    OK(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

#define INCREMENT_SOURCE "kernel void increment(global int *counter) { *counter += 1; }"

static inline cl_program build_program(session s, const char *source, const char *options) {
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    OK(clBuildProgram(program, 1, &s.device, options, NULL, NULL));
    return program;
}

/* Only the kernel holds its program. */
static inline cl_kernel build_kernel(session s, const char *source, const char *name) {
    cl_program program = build_program(s, source, NULL);
    cl_kernel kernel = CREATE(clCreateKernel, program, name);
    OK(clReleaseProgram(program));
    return kernel;
}

/* A kernel that adds one to the counter. */
static inline cl_kernel increment_kernel(session s, cl_mem counter) {
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    OK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    return kernel;
}

/* Enqueues one work-item. A macro, so that each use is a call site of its own. */
#define LAUNCH(queue, kernel, event)                                                         \
    ({                                                                                       \
        const size_t one_ = 1;                                                               \
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one_, &one_, 0, NULL, event);        \
    })

typedef struct {
    const char *name;
    void (*run)(void);
} test_case;

#define CASE(function) {#function, function}

/* Runs the case that the first argument names, or lists them all if there is no argument. */
static inline int run_cases(const test_case *cases, size_t count, int argc, char **argv) {
    for (size_t i = 0; i < count; i++) {
        if (argc == 1) {
            puts(cases[i].name);
        } else if (strcmp(cases[i].name, argv[1]) == 0) {
            cases[i].run();
            return 0;
        }
    }
    if (argc > 1) fprintf(stderr, "no case is named %s\n", argv[1]);
    return argc > 1;
}

/* Defines main: MAIN(CASE(first), CASE(second)) */
#define MAIN(...)                                             \
    int main(int argc, char **argv) {                         \
        static const test_case cases[] = {__VA_ARGS__};       \
        return run_cases(cases, COUNT(cases), argc, argv);    \
    }

#endif
