/* Root devices and sub-devices. */
#include "driver.h"

enum { COMPUTE_UNITS = 4 };

void create_devices(object *platform) {
    for (int i = 0; i < DEVICES_PER_PLATFORM; i++) {
        object *device = create_internal(DEVICE);
        device->device.platform = platform;
        keep(&platform->held, device);
    }
}

cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint capacity, cl_device_id *out,
                                  cl_uint *count_ret) {
    CALL;
    object *platform = use(&call, handle, PLATFORM);
    require(&call, type & DEVICE_TYPES, CL_DEVICE_NOT_FOUND);
    if (count_ret) *count_ret = 0;
    return refused(&call) ? call.status : reply_list(&platform->held, capacity, out, count_ret);
}

cl_int CL_API_CALL clCreateSubDevices(cl_device_id handle, const cl_device_partition_property *partition,
                                      cl_uint capacity, cl_device_id *out, cl_uint *count_ret) {
    CALL;
    object *parent = use(&call, handle, ANY_DEVICE);
    bool equally = partition && partition[0] == CL_DEVICE_PARTITION_EQUALLY && partition[1] > 0;
    cl_uint count = equally ? COMPUTE_UNITS / partition[1] : 0;
    require(&call, count && (!out || capacity >= count), CL_INVALID_VALUE);
    if (refused(&call)) return call.status;
    for (cl_uint i = 0; out && i < count; i++) {
        object *device = create(SUB_DEVICE, parent);
        device->device.platform = parent->device.platform;
        out[i] = (cl_device_id)device;
    }
    if (count_ret) *count_ret = count;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clRetainDevice(cl_device_id device) { return retain(__func__, device, ANY_DEVICE); }
cl_int CL_API_CALL clReleaseDevice(cl_device_id device) { return release(__func__, device, ANY_DEVICE); }

cl_int CL_API_CALL clGetDeviceInfo(cl_device_id handle, cl_device_info name, QUERY_PARAMETERS) {
    CALL;
    object *device = use(&call, handle, ANY_DEVICE);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_DEVICE_NAME: return REPLY_TEXT(id_of(device).text);
    case CL_DEVICE_VERSION: return REPLY_TEXT(version_text());
    case CL_DEVICE_TYPE: return REPLY(cl_device_type, CL_DEVICE_TYPE_CPU);
    case CL_DEVICE_AVAILABLE: return REPLY(cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return REPLY(cl_uint, COMPUTE_UNITS);
    case CL_DEVICE_PLATFORM: return REPLY_HANDLE(device->device.platform);
    case CL_DEVICE_PARENT_DEVICE: return REPLY_HANDLE(device->parent);
    case CL_DEVICE_REFERENCE_COUNT: return REPLY(cl_uint, device->parent ? device->references : 1);
    case CL_DEVICE_EXTENSIONS: return reply_extensions(size, value, size_ret);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return reply_versioned_extensions(size, value, size_ret);
    default: return CL_INVALID_VALUE;
    }
}
