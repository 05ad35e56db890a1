/* Semaphores. They are checked and held, but order nothing. */
#include "driver.h"

cl_semaphore_khr CL_API_CALL clCreateSemaphoreWithPropertiesKHR(cl_context handle,
                                                                const cl_semaphore_properties_khr *properties,
                                                                cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *context = use(&call, handle, CONTEXT);
    size_t properties_size = use_properties(&call, properties);
    require(&call, find_property(properties, CL_SEMAPHORE_TYPE_KHR), CL_INVALID_VALUE);
    if (refused(&call)) return NULL;
    object *semaphore = create(SEMAPHORE, context);
    keep_properties(semaphore, properties, properties_size);
    return (cl_semaphore_khr)semaphore;
}

cl_int CL_API_CALL clRetainSemaphoreKHR(cl_semaphore_khr semaphore) { return retain(__func__, semaphore, SEMAPHORE); }
cl_int CL_API_CALL clReleaseSemaphoreKHR(cl_semaphore_khr semaphore) { return release(__func__, semaphore, SEMAPHORE); }

cl_int CL_API_CALL clEnqueueWaitSemaphoresKHR(cl_command_queue queue, cl_uint count, const cl_semaphore_khr *semaphores,
                                              UNUSED const cl_semaphore_payload_khr *payloads, EVENT_PARAMETERS) {
    return enqueue_on_all(__func__, CL_COMMAND_SEMAPHORE_WAIT_KHR, queue, count, semaphores, SEMAPHORE, num_waits,
                          waits, event);
}

cl_int CL_API_CALL clEnqueueSignalSemaphoresKHR(cl_command_queue queue, cl_uint count,
                                                const cl_semaphore_khr *semaphores,
                                                UNUSED const cl_semaphore_payload_khr *payloads, EVENT_PARAMETERS) {
    return enqueue_on_all(__func__, CL_COMMAND_SEMAPHORE_SIGNAL_KHR, queue, count, semaphores, SEMAPHORE, num_waits,
                          waits, event);
}

/* The handle that it exports is the semaphore's number. */
cl_int CL_API_CALL clGetSemaphoreHandleForTypeKHR(cl_semaphore_khr handle, cl_device_id device,
                                                  UNUSED cl_external_semaphore_handle_type_khr type, QUERY_PARAMETERS) {
    CALL;
    object *semaphore = use(&call, handle, SEMAPHORE);
    use_optional(&call, device, ANY_DEVICE);
    return refused(&call) ? call.status : REPLY(int, semaphore->number);
}

static cl_int reply_devices(const object *semaphore, QUERY_PARAMETERS) {
    const cl_properties *devices = find_property(semaphore->properties, SEMAPHORE_DEVICE_LIST);
    if (!devices) return REPLY_HANDLES(semaphore->context->held);
    size_t count = 0;
    while (devices[count]) count++;
    return REPLY_BYTES(devices, count * sizeof *devices);
}

cl_int CL_API_CALL clGetSemaphoreInfoKHR(cl_semaphore_khr handle, cl_semaphore_info_khr name, QUERY_PARAMETERS) {
    CALL;
    object *semaphore = use(&call, handle, SEMAPHORE);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_SEMAPHORE_CONTEXT_KHR: return REPLY_HANDLE(semaphore->context);
    case CL_SEMAPHORE_REFERENCE_COUNT_KHR: return REPLY(cl_uint, semaphore->references);
    case CL_SEMAPHORE_PROPERTIES_KHR: return REPLY_PROPERTIES(semaphore);
    case SEMAPHORE_DEVICE_LIST: return reply_devices(semaphore, size, value, size_ret);
    default: return CL_INVALID_VALUE;
    }
}
