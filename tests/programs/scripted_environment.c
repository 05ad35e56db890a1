/* Programs that change their environment before their first call. Each prints the name of the platform that it got. */
#include "scripted.h"

static void print_default_platform(void) {
    cl_context context = CREATE(clCreateContextFromType, NULL, CL_DEVICE_TYPE_ALL, NULL, NULL);
    cl_device_id devices[2];
    OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
    cl_platform_id platform = QUERY(cl_platform_id, clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM);
    char name[256];
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    puts(name);
    OK(clReleaseContext(context));
}

static void choose_second_platform(void) {
    OK(setenv("OCL_ICD_DEFAULT_PLATFORM", "1", 1));
    print_default_platform();
}

/* As servers do to make room for a process title: the environment moves, and its first copy is wiped. */
static void set_title(void) {
    size_t count = 0;
    while (environ[count]) count++;
    char **moved = calloc(count + 1, sizeof *moved);
    for (size_t i = 0; i < count; i++) {
        moved[i] = strdup(environ[i]);
        memset(environ[i], 0, strlen(moved[i]));
    }
    environ = moved;
    print_default_platform();
}

static void print_memory_limit(void) {
    print_default_platform();
    puts(getenv("GOMEMLIMIT"));
}

MAIN(CASE(print_default_platform), CASE(choose_second_platform), CASE(set_title), CASE(print_memory_limit))
