/* Makes a context on each platform, and prints the platform's name and whether the proxy is there. */
#include "common.h"

int main(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(COUNT(platforms), platforms, &count); /* There may be none. */
    for (cl_uint i = 0; i < count; i++) {
        char name[256];
        cl_device_id device;
        OK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        OK(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        OK(clReleaseContext(CREATE(clCreateContext, NULL, 1, &device, NULL, NULL)));
        printf("%s %s\n", name, clGetExtensionFunctionAddressForPlatform(platforms[i], "clDetachOCLPROXY") ? "protected" : "bare");
    }
}
