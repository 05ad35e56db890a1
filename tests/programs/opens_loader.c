/* Reaches OpenCL through dlopen, as bindings do, and says whether it met the proxy. */
#include "common.h"

#include <dlfcn.h>

#define SYMBOL(name) ((__typeof__(name) *)dlsym(loader, #name))

int main(void) {
    CHECK(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD) == NULL);
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    CHECK(loader);
    cl_platform_id platform;
    cl_uint platforms;
    cl_device_id device;
    OK(SYMBOL(clGetPlatformIDs)(1, &platform, &platforms));
    EXPECT(platforms, 1);
    OK(SYMBOL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    OK(SYMBOL(clReleaseContext)(CREATE(SYMBOL(clCreateContext), NULL, 1, &device, NULL, NULL)));
    puts(SYMBOL(clGetExtensionFunctionAddressForPlatform)(platform, "clDetachOCLPROXY") ? "proxied" : "bare");
}
