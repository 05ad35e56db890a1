/* Queues, and the commands that only order other commands. */
#include "driver.h"

static cl_command_queue create_queue(struct call *call, cl_context context_handle, cl_device_id device_handle,
                                     cl_command_queue_properties flags) {
    object *context = use(call, context_handle, CONTEXT), *device = use(call, device_handle, ANY_DEVICE);
    require(call, contains(&context->held, device), CL_INVALID_DEVICE);
    require(call, !(flags & ~CL_QUEUE_PROFILING_ENABLE), CL_INVALID_QUEUE_PROPERTIES);
    if (refused(call)) return NULL;
    object *queue = create(QUEUE, context);
    hold(queue, device);
    queue->queue.device = device;
    queue->queue.flags = flags;
    return (cl_command_queue)queue;
}

cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties flags, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    return create_queue(&call, context, device, flags);
}

cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                const cl_queue_properties *properties,
                                                                cl_int *status_ret) {
    CREATING_CALL(status_ret);
    const cl_properties *flags = find_property(properties, CL_QUEUE_PROPERTIES);
    return create_queue(&call, context, device, flags ? *flags : 0);
}

cl_int CL_API_CALL clRetainCommandQueue(cl_command_queue queue) { return retain(__func__, queue, QUEUE); }
cl_int CL_API_CALL clReleaseCommandQueue(cl_command_queue queue) { return release(__func__, queue, QUEUE); }

cl_int CL_API_CALL clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, QUERY_PARAMETERS) {
    CALL;
    object *queue = use(&call, handle, QUEUE);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_QUEUE_CONTEXT: return REPLY_HANDLE(queue->context);
    case CL_QUEUE_DEVICE: return REPLY_HANDLE(queue->queue.device);
    case CL_QUEUE_DEVICE_DEFAULT: return REPLY_HANDLE(NULL);
    case CL_QUEUE_REFERENCE_COUNT: return REPLY(cl_uint, queue->references);
    case CL_QUEUE_PROPERTIES: return REPLY(cl_command_queue_properties, queue->queue.flags);
    default: return CL_INVALID_VALUE;
    }
}

cl_int CL_API_CALL clFlush(cl_command_queue handle) {
    CALL;
    object *queue = use(&call, handle, QUEUE);
    if (!refused(&call)) flush(queue);
    return call.status;
}

cl_int CL_API_CALL clFinish(cl_command_queue handle) {
    CALL;
    object *queue = use(&call, handle, QUEUE);
    if (!refused(&call) && queue->queue.last) await_event(queue->queue.last);
    return call.status;
}

static cl_int synchronize(const char *name, cl_command_queue queue, cl_command_type type, EVENT_PARAMETERS) {
    return enqueue_on_all(name, type, queue, 0, NULL, 0, num_waits, waits, event);
}

cl_int CL_API_CALL clEnqueueMarker(cl_command_queue queue, cl_event *event) {
    return event ? synchronize(__func__, queue, CL_COMMAND_MARKER, 0, NULL, event) : CL_INVALID_VALUE;
}

cl_int CL_API_CALL clEnqueueBarrier(cl_command_queue queue) {
    return synchronize(__func__, queue, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

cl_int CL_API_CALL clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events) {
    return count ? synchronize(__func__, queue, CL_COMMAND_BARRIER, count, events, NULL) : CL_INVALID_VALUE;
}

cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENT_PARAMETERS) {
    return synchronize(__func__, queue, CL_COMMAND_MARKER, num_waits, waits, event);
}

cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue queue, EVENT_PARAMETERS) {
    return synchronize(__func__, queue, CL_COMMAND_BARRIER, num_waits, waits, event);
}
