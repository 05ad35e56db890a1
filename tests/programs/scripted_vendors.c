/* What a program sees of unusual vendors. */
#include "scripted.h"

enum { MAX_PLATFORMS = 8, MAX_EXTENSIONS = 64 };

/* Prints each platform's name, once it has proved to work. */
static void use_platforms(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    OK(clGetPlatformIDs(COUNT(platforms), platforms, &count));
    for (cl_uint i = 0; i < count; i++) {
        const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platforms[i], 0};
        session s = with_context(first_device(platforms[i]), properties);
        EXPECT(QUERY(cl_platform_id, clGetDeviceInfo, s.device, CL_DEVICE_PLATFORM), platforms[i]);
        exercise(s);
        close_session(s);
        char name[256];
        OK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        puts(name);
    }
}

static void call_missing_functions(void) {
    session s = open_session();
    cl_int status = CL_SUCCESS;
    EXPECT(clEnqueueBarrierWithWaitList(s.queue, 0, NULL, NULL), CL_INVALID_OPERATION);
    EXPECT(clCreateBufferWithProperties(s.context, NULL, 0, 4, NULL, &status), NULL);
    EXPECT(status, CL_INVALID_OPERATION);
    EXPECT(clSVMAlloc(s.context, 0, 4, 0), NULL);
    exercise(s);
    close_session(s);
}

static void look_up_unknown_function(void) {
    for (int i = 0; i < 3; i++)
        EXPECT(clGetExtensionFunctionAddressForPlatform(first_platform(), "clUnheardOfTEST"), NULL);
}

static void print_versioned(const cl_name_version *extensions, size_t size) {
    for (size_t i = 0; i < size / sizeof *extensions; i++) printf("%s ", extensions[i].name);
    puts("");
}

/* Asks for the size first, as programs do, and expects it to be exact. */
#define FETCH(function, handle, name, into)                    \
    ({                                                         \
        size_t size_, written_;                                \
        OK(function(handle, name, 0, NULL, &size_));           \
        CHECK(size_ <= sizeof into);                           \
        OK(function(handle, name, size_, into, &written_));    \
        EXPECT(written_, size_);                               \
        size_;                                                 \
    })

/* One line for each of the four lists. */
static void print_extensions(void) {
    session s = first_device(first_platform());
    char text[4096];
    cl_name_version versioned[MAX_EXTENSIONS];
    FETCH(clGetPlatformInfo, s.platform, CL_PLATFORM_EXTENSIONS, text);
    puts(text);
    FETCH(clGetDeviceInfo, s.device, CL_DEVICE_EXTENSIONS, text);
    puts(text);
    print_versioned(versioned, FETCH(clGetPlatformInfo, s.platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, versioned));
    print_versioned(versioned, FETCH(clGetDeviceInfo, s.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, versioned));
}

MAIN(CASE(use_platforms), CASE(call_missing_functions), CASE(look_up_unknown_function), CASE(print_extensions))
