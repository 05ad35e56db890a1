/* Meets the ICD that OCL_ICD_VENDORS names as a loader of ICD 2.0 does, and prints its platforms' names. */
#include "scripted.h"

#include <dlfcn.h>

static void list_platforms(void) {
    void *icd = dlopen(getenv("OCL_ICD_VENDORS"), RTLD_NOW);
    CHECK(icd);
    void *(*look_up)(const char *) = dlsym(icd, "clGetExtensionFunctionAddress");
    __typeof__(clGetPlatformIDs) *list = look_up("clIcdGetPlatformIDsKHR");
    void *(*function_of)(cl_platform_id, const char *) = look_up("clIcdGetFunctionAddressForPlatformKHR");
    cl_int (*set_dispatch_data)(cl_platform_id, void *) = look_up("clIcdSetPlatformDispatchDataKHR");
    CHECK(list && function_of && set_dispatch_data);

    cl_platform_id platforms[4];
    cl_uint count;
    OK(list(COUNT(platforms), platforms, &count));
    for (cl_uint i = 0; i < count; i++) {
        void **words = (void **)platforms[i];
        EXPECT(*(uint64_t *)words[0], 0x4F50454E434C3331); /* "OPENCL31" tags the table */
        OK(set_dispatch_data(platforms[i], &count));
        EXPECT(words[1], &count);
        __typeof__(clGetPlatformInfo) *get_info = function_of(platforms[i], "clGetPlatformInfo");
        char name[64];
        OK(get_info(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        puts(name);
    }
}

MAIN(CASE(list_platforms))
