/* Contexts. */
#include "driver.h"

typedef void(CL_CALLBACK *error_callback)(const char *, const void *, size_t, void *);

object *platform_in(const cl_context_properties *properties) {
    const cl_properties *platform = find_property(properties, CL_CONTEXT_PLATFORM);
    return platform_or_first(platform ? (object *)(uintptr_t)*platform : NULL);
}

static cl_context create_context(struct call *call, const cl_context_properties *properties, size_t count,
                                 object *const *devices) {
    size_t properties_size = use_properties(call, properties);
    require(call, count, CL_INVALID_VALUE);
    if (refused(call)) return NULL;
    if (!devices) devices = platform_in(properties)->held.items;
    object *context = create(CONTEXT, NULL);
    context->context = context;
    context->dispatch_data = devices[0]->dispatch_data;
    keep_properties(context, properties, properties_size);
    for (size_t i = 0; i < count; i++) hold(context, devices[i]);
    return (cl_context)context;
}

cl_context CL_API_CALL clCreateContext(const cl_context_properties *properties, cl_uint count,
                                       const cl_device_id *devices, UNUSED error_callback notify,
                                       UNUSED void *user_data, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    use_all(&call, count, devices, ANY_DEVICE);
    return create_context(&call, properties, count, (object *const *)devices);
}

cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                               UNUSED error_callback notify, UNUSED void *user_data,
                                               cl_int *status_ret) {
    CREATING_CALL(status_ret);
    require(&call, type & DEVICE_TYPES, CL_DEVICE_NOT_FOUND);
    return create_context(&call, properties, DEVICES_PER_PLATFORM, NULL);
}

cl_int CL_API_CALL clRetainContext(cl_context context) { return retain(__func__, context, CONTEXT); }
cl_int CL_API_CALL clReleaseContext(cl_context context) { return release(__func__, context, CONTEXT); }

cl_int CL_API_CALL clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK *notify)(cl_context, void *),
                                                  void *user_data) {
    return set_destructor(__func__, context, CONTEXT, (function)notify, user_data);
}

cl_int CL_API_CALL clGetContextInfo(cl_context handle, cl_context_info name, QUERY_PARAMETERS) {
    CALL;
    object *context = use(&call, handle, CONTEXT);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return REPLY(cl_uint, context->references);
    case CL_CONTEXT_NUM_DEVICES: return REPLY(cl_uint, context->held.count);
    case CL_CONTEXT_DEVICES: return REPLY_HANDLES(context->held);
    case CL_CONTEXT_PROPERTIES: return REPLY_PROPERTIES(context);
    default: return CL_INVALID_VALUE;
    }
}
