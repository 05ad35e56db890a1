/* OpenCL's headers, and the parts of provisional extensions that differ between revisions of those headers. The driver
 * and the programs that test against it need every revision at once. */
#ifndef REVISIONS_H
#define REVISIONS_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#endif
#ifndef CL_ENABLE_BETA_EXTENSIONS
#define CL_ENABLE_BETA_EXTENSIONS
#endif

/* On Windows cl_icd.h would bring in Direct3D, and with it all of windows.h. */
#include <CL/cl_egl.h>
#include <CL/opencl.h>
#pragma push_macro("_WIN32")
#undef _WIN32
#include <CL/cl_icd.h>
#pragma pop_macro("_WIN32")

enum {
    MEM_DEVICE_LIST = 0x2051,
    SEMAPHORE_DEVICE_LIST = 0x2053,
    COMMAND_BUFFER_CONTEXT = 0x1299,
    LINKED_BASE_CONFIG = 0,
    LINKED_DISPATCH_CONFIG = 1,
    ARRAY_DISPATCH_CONFIG = 0,
};

/* Mutable dispatch from 0.9.2 takes an array of pointers to these. */
struct dispatch_config {
    cl_mutable_command_khr command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const cl_mutable_dispatch_arg_khr *args, *svm_args;
    const cl_mutable_dispatch_exec_info_khr *exec_infos;
    const size_t *global_offset, *global_size, *local_size;
};

/* Before 0.9.2 it takes a chain of base configurations, each with an array of these. */
struct linked_dispatch_config {
    cl_uint type;
    const void *next;
    struct dispatch_config config;
};

struct linked_base_config {
    cl_uint type;
    const struct linked_base_config *next;
    cl_uint count;
    const struct linked_dispatch_config *dispatches;
};

#endif
