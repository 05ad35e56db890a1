/* Prints what a runtime answers without printing addresses, so that two runs can be compared. */
#ifndef TRANSCRIPT_H
#define TRANSCRIPT_H

#include "common.h"

#include <stdatomic.h>
#include <stdbool.h>

static struct {
    const void *handle;
    const char *name;
} names[64];
static size_t name_count;

static inline void remember(const void *handle, const char *name) {
    CHECK(name_count < COUNT(names));
    names[name_count].handle = handle;
    names[name_count++].name = name;
}

/* Declares a variable, and prints its value under that name from now on. */
#define NAMED(name, value)          \
    __typeof__(value) name = value; \
    remember(name, #name)

/* Newest first, since runtimes reuse addresses. */
static inline const char *name_of(const void *handle) {
    for (size_t i = name_count; handle && i--;)
        if (names[i].handle == handle) return names[i].name;
    return handle ? "a stranger" : "NULL";
}

/* Prints handles by name and other words as numbers. */
static inline void print_answer(const char *question, cl_int status, const void *const *words, size_t size) {
    printf("%s: status %d", question, status);
    if (status == CL_SUCCESS) printf(", %zu bytes:", size);
    for (size_t i = 0; status == CL_SUCCESS && i * sizeof *words < size; i++) {
        if ((uintptr_t)words[i] > UINT16_MAX) printf(" %s", name_of(words[i]));
        else printf(" %zu", (size_t)words[i]);
    }
    putchar('\n');
}

/* Prints the answer to a query, be it handles, a property list or a small number, and how big it is said to be. */
#define ASK(function, ...)                                                          \
    do {                                                                            \
        const void *words_[16] = {0};                                               \
        size_t size_ = 0, size_alone_ = 0;                                          \
        cl_int status_ = function(__VA_ARGS__, 0, NULL, &size_alone_);              \
        printf("[status %d, %zu bytes] ", status_, status_ ? 0 : size_alone_);      \
        status_ = function(__VA_ARGS__, sizeof words_, words_, &size_);             \
        print_answer(#function "(" #__VA_ARGS__ ")", status_, words_, size_);       \
    } while (0)

#define SHOW(number) printf("%s: %lld\n", #number, (long long)(number))
#define SHOW_HANDLE(handle) printf("%s: %s\n", #handle, name_of(handle))

/* Ends a case that the runtime cannot do. The proxy must not change that answer either. */
#define NEEDS(condition)                            \
    do {                                            \
        if (!(condition)) {                         \
            printf("lacks %s\n", #condition);       \
            exit(0);                                \
        }                                           \
    } while (0)

static inline session open_named_session(void) {
    session s = open_session();
    remember(s.platform, "platform");
    remember(s.device, "device");
    remember(s.context, "context");
    remember(s.queue, "queue");
    return s;
}

/* A numeric property of the device, or 0 if it predates the query. */
static inline cl_ulong device_number(session s, cl_device_info name) {
    cl_ulong number = 0;
    clGetDeviceInfo(s.device, name, sizeof number, &number, NULL);
    return number;
}

/* Oclgrind answers the queries of OpenCL 3 without having its functions, so only the version string tells. */
static inline bool speaks_opencl_3(session s) {
    char version[256];
    OK(clGetDeviceInfo(s.device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    return strncmp(version, "OpenCL 3.", strlen("OpenCL 3.")) == 0;
}

/* 0 if the device lacks the extension. */
static inline cl_version extension_version(session s, const char *name) {
    cl_name_version all[256];
    size_t size = 0;
    if (!speaks_opencl_3(s)) return 0;
    OK(clGetDeviceInfo(s.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof all, all, &size));
    for (size_t i = 0; i < size / sizeof *all; i++)
        if (strcmp(all[i].name, name) == 0) return all[i].version;
    return 0;
}

/* One compute unit of the device. */
static inline cl_device_id sub_device(session s) {
    const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    cl_device_id part;
    cl_uint count = 0;
    OK(clCreateSubDevices(s.device, one_unit, 0, NULL, &count));
    EXPECT(count, 1);
    OK(clCreateSubDevices(s.device, one_unit, 1, &part, NULL));
    return part;
}

/* What a callback was given. Callbacks run on any thread, so the main thread prints it. */
typedef struct {
    const void *handle;
    long detail;
    atomic_int calls;
} sighting;

static inline void sight(void *data, const void *handle, long detail) {
    sighting *seen = data;
    seen->handle = handle;
    seen->detail = detail;
    seen->calls++;
}

static inline void await(sighting *seen) {
    while (!seen->calls) usleep(1000);
}

#define SHOW_SIGHTING(seen) \
    (await(&seen), printf("%s: %d call, %s, %ld\n", #seen, seen.calls, name_of(seen.handle), seen.detail))

#endif
