/* Commands that move bytes. They touch host memory when they run, and not before. */
#include "driver.h"

cl_int CL_API_CALL clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                       size_t size, void *host, EVENT_PARAMETERS) {
    CALL;
    use(&call, queue, QUEUE);
    struct transfer read = {host, region(&call, use(&call, buffer, ANY_BUFFER), offset, size), size};
    require(&call, host, CL_INVALID_VALUE);
    return enqueue_transfer(&call, CL_COMMAND_READ_BUFFER, read, blocking, num_waits, waits, event);
}

cl_int CL_API_CALL clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                        size_t size, const void *host, EVENT_PARAMETERS) {
    CALL;
    use(&call, queue, QUEUE);
    struct transfer write = {region(&call, use(&call, buffer, ANY_BUFFER), offset, size), host, size};
    require(&call, host, CL_INVALID_VALUE);
    return enqueue_transfer(&call, CL_COMMAND_WRITE_BUFFER, write, blocking, num_waits, waits, event);
}

struct transfer use_copy(struct call *call, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size) {
    const char *source = region(call, use(call, from, ANY_BUFFER), from_offset, size);
    return (struct transfer){region(call, use(call, to, ANY_BUFFER), to_offset, size), source, size};
}

cl_int CL_API_CALL clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                       size_t to_offset, size_t size, EVENT_PARAMETERS) {
    CALL;
    use(&call, queue, QUEUE);
    struct transfer copy = use_copy(&call, from, to, from_offset, to_offset, size);
    return enqueue_transfer(&call, CL_COMMAND_COPY_BUFFER, copy, CL_FALSE, num_waits, waits, event);
}

static cl_int copy_pointers(const char *name, cl_command_type type, cl_command_queue queue, cl_bool blocking,
                            struct transfer copy, EVENT_PARAMETERS) {
    NAMED_CALL(name, NULL);
    use(&call, queue, QUEUE);
    require(&call, copy.to && copy.from, CL_INVALID_VALUE);
    return enqueue_transfer(&call, type, copy, blocking, num_waits, waits, event);
}

cl_int CL_API_CALL clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size,
                                      EVENT_PARAMETERS) {
    struct transfer copy = {to, from, size};
    return copy_pointers(__func__, CL_COMMAND_SVM_MEMCPY, queue, blocking, copy, num_waits, waits, event);
}

cl_int CL_API_CALL clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                                        size_t size, EVENT_PARAMETERS) {
    struct transfer copy = {to, from, size};
    return copy_pointers(__func__, CL_COMMAND_MEMCPY_INTEL, queue, blocking, copy, num_waits, waits, event);
}
