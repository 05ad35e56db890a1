/* Objects that the program knows by a pointer: mappings, and SVM and USM allocations. */
#include "driver.h"

static object *pointers;

object *find_pointer(enum kind kinds, const void *pointer, const object *parent) {
    for (object *known = pointers; known; known = known->next) {
        size_t offset = (uintptr_t)pointer - (uintptr_t)known->memory.bytes;
        bool inside = known->kind == MAPPING ? offset == 0 : offset < known->memory.size;
        if (known->kind & kinds && known->parent == parent && inside) return known;
    }
    return NULL;
}

static object *create_pointer(enum kind kind, object *parent, size_t size, void *bytes) {
    object *made = create_memory(kind, parent, 0, 0, size, bytes);
    made->next = pointers;
    return pointers = made;
}

static object *use_pointer(struct call *call, enum kind kind, const void *pointer, const object *parent) {
    object *known = find_pointer(kind, pointer, parent);
    if (!known || known->memory.bytes != pointer) die("%s was given a dead or foreign pointer", call->name);
    return use(call, known, kind);
}

static void free_pointer(struct call *call, object *known) {
    drop_reference(call->name, known);
    object **link = &pointers;
    while (*link != known) link = &(*link)->next;
    *link = known->next;
}

void *CL_API_CALL clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, UNUSED cl_map_flags flags,
                                     size_t offset, size_t size, EVENT_PARAMETERS, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    use(&call, queue, QUEUE);
    object *buffer = use(&call, handle, ANY_BUFFER);
    char *bytes = region(&call, buffer, offset, size);
    object *command = prepare(&call, CL_COMMAND_MAP_BUFFER, num_waits, waits, event);
    if (!command || (call.status = submit(command, blocking))) return NULL;
    return create_pointer(MAPPING, buffer, size, bytes)->memory.bytes;
}

cl_int CL_API_CALL clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, EVENT_PARAMETERS) {
    CALL;
    use(&call, queue, QUEUE);
    object *mapping = use_pointer(&call, MAPPING, pointer, use(&call, memory, ANY_MEMORY));
    if (enqueue(&call, CL_COMMAND_UNMAP_MEM_OBJECT, num_waits, waits, event) == CL_SUCCESS)
        free_pointer(&call, mapping);
    return call.status;
}

static void *create_allocation(struct call *call, enum kind kind, cl_context handle, cl_device_id device_handle,
                               size_t size) {
    object *context = use(call, handle, CONTEXT), *device = use_optional(call, device_handle, ANY_DEVICE);
    require(call, size, CL_INVALID_BUFFER_SIZE);
    require(call, !device || contains(&context->held, device), CL_INVALID_DEVICE);
    if (refused(call)) return NULL;
    object *allocation = create_pointer(kind, context, size, NULL);
    allocation->memory.device = device;
    return allocation->memory.bytes;
}

static cl_int free_allocation(const char *name, enum kind kind, cl_context handle, void *pointer) {
    NAMED_CALL(name, NULL);
    object *context = use(&call, handle, CONTEXT);
    object *allocation = pointer ? use_pointer(&call, kind, pointer, context) : NULL;
    if (!refused(&call) && allocation) free_pointer(&call, allocation);
    return call.status;
}

void *CL_API_CALL clSVMAlloc(cl_context context, UNUSED cl_svm_mem_flags flags, size_t size, UNUSED cl_uint alignment) {
    CALL;
    return create_allocation(&call, SVM, context, NULL, size);
}

void CL_API_CALL clSVMFree(cl_context context, void *pointer) { free_allocation(__func__, SVM, context, pointer); }

void *CL_API_CALL clHostMemAllocINTEL(cl_context context, UNUSED const cl_mem_properties_intel *properties, size_t size,
                                      UNUSED cl_uint alignment, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    return create_allocation(&call, USM, context, NULL, size);
}

void *CL_API_CALL clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                                        UNUSED const cl_mem_properties_intel *properties, size_t size,
                                        UNUSED cl_uint alignment, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    require(&call, device, CL_INVALID_DEVICE);
    return create_allocation(&call, USM, context, device, size);
}

void *CL_API_CALL clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                                        UNUSED const cl_mem_properties_intel *properties, size_t size,
                                        UNUSED cl_uint alignment, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    return create_allocation(&call, USM, context, device, size);
}

cl_int CL_API_CALL clMemFreeINTEL(cl_context context, void *pointer) {
    return free_allocation(__func__, USM, context, pointer);
}

cl_int CL_API_CALL clMemBlockingFreeINTEL(cl_context context, void *pointer) {
    return free_allocation(__func__, USM, context, pointer);
}

cl_int CL_API_CALL clGetMemAllocInfoINTEL(cl_context context, const void *pointer, cl_mem_info_intel name,
                                          QUERY_PARAMETERS) {
    CALL;
    object *allocation = use_optional(&call, find_pointer(USM, pointer, use(&call, context, CONTEXT)), USM);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return REPLY(void *, allocation ? allocation->memory.bytes : NULL);
    case CL_MEM_ALLOC_SIZE_INTEL: return REPLY(size_t, allocation ? allocation->memory.size : 0);
    case CL_MEM_ALLOC_DEVICE_INTEL: return REPLY_HANDLE(allocation ? allocation->memory.device : NULL);
    default: return CL_INVALID_VALUE;
    }
}
