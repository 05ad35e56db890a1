/* Buffers, sub-buffers, images and pipes. Only buffers have contents. */
#include "driver.h"

object *create_memory(enum kind kind, object *parent, cl_mem_object_type type, cl_mem_flags flags, size_t size,
                      void *bytes) {
    object *memory = create(kind, parent);
    memory->memory.bytes = bytes ? bytes : (memory->storage = allocate(size));
    memory->memory.size = size;
    memory->memory.type = type;
    memory->memory.flags = flags;
    return memory;
}

char *region(struct call *call, const object *buffer, size_t offset, size_t size) {
    bool fits = size && offset <= buffer->memory.size && size <= buffer->memory.size - offset;
    require(call, fits, CL_INVALID_VALUE);
    return fits ? buffer->memory.bytes + offset : NULL;
}

static cl_mem create_buffer(struct call *call, cl_context handle, const cl_mem_properties *properties,
                            cl_mem_flags flags, size_t size, void *host) {
    object *context = use(call, handle, CONTEXT);
    size_t properties_size = use_properties(call, properties);
    require(call, size, CL_INVALID_BUFFER_SIZE);
    require(call, !host == !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)), CL_INVALID_HOST_PTR);
    if (refused(call)) return NULL;
    void *borrowed = flags & CL_MEM_USE_HOST_PTR ? host : NULL;
    object *buffer = create_memory(BUFFER, context, CL_MEM_OBJECT_BUFFER, flags, size, borrowed);
    keep_properties(buffer, properties, properties_size);
    if (flags & CL_MEM_COPY_HOST_PTR) memcpy(buffer->memory.bytes, host, size);
    object *allocation = borrowed ? find_pointer(SVM | USM, borrowed, context) : NULL;
    if (allocation) hold(buffer, allocation);
    return (cl_mem)buffer;
}

cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    return create_buffer(&call, context, NULL, flags, size, host);
}

cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                                cl_mem_flags flags, size_t size, void *host, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    return create_buffer(&call, context, properties, flags, size, host);
}

cl_mem CL_API_CALL clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                                     cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *parent = use(&call, handle, BUFFER);
    const cl_buffer_region *part = info;
    require(&call, type == CL_BUFFER_CREATE_TYPE_REGION && part, CL_INVALID_VALUE);
    char *bytes = part ? region(&call, parent, part->origin, part->size) : NULL;
    if (refused(&call)) return NULL;
    object *buffer = create_memory(SUB_BUFFER, parent, CL_MEM_OBJECT_BUFFER, flags, part->size, bytes);
    buffer->memory.offset = part->origin;
    return (cl_mem)buffer;
}

static cl_mem create_image(struct call *call, cl_context handle, const cl_mem_properties *properties,
                           cl_mem_flags flags, const cl_image_desc *description) {
    object *context = use(call, handle, CONTEXT);
    object *source = use_optional(call, description ? description->buffer : NULL, ANY_BUFFER | IMAGE);
    size_t properties_size = use_properties(call, properties);
    require(call, description, CL_INVALID_IMAGE_DESCRIPTOR);
    if (refused(call)) return NULL;
    object *image = create_memory(IMAGE, source ? source : context, description->image_type, flags, 0, NULL);
    keep_properties(image, properties, properties_size);
    return (cl_mem)image;
}

cl_mem CL_API_CALL clCreateImage(cl_context context, cl_mem_flags flags, UNUSED const cl_image_format *format,
                                 const cl_image_desc *description, UNUSED void *host, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    return create_image(&call, context, NULL, flags, description);
}

cl_mem CL_API_CALL clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                               cl_mem_flags flags, UNUSED const cl_image_format *format,
                                               const cl_image_desc *description, UNUSED void *host,
                                               cl_int *status_ret) {
    CREATING_CALL(status_ret);
    return create_image(&call, context, properties, flags, description);
}

cl_mem CL_API_CALL clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packet_size, cl_uint packets,
                                const cl_pipe_properties *properties, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *context = use(&call, handle, CONTEXT);
    require(&call, !properties || !*properties, CL_INVALID_VALUE);
    require(&call, packet_size && packets, CL_INVALID_PIPE_SIZE);
    return refused(&call) ? NULL : (cl_mem)create_memory(PIPE, context, CL_MEM_OBJECT_PIPE, flags, 0, NULL);
}

cl_int CL_API_CALL clRetainMemObject(cl_mem memory) { return retain(__func__, memory, ANY_MEMORY); }
cl_int CL_API_CALL clReleaseMemObject(cl_mem memory) { return release(__func__, memory, ANY_MEMORY); }

cl_int CL_API_CALL clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *notify)(cl_mem, void *),
                                                    void *user_data) {
    return set_destructor(__func__, memory, ANY_MEMORY, (function)notify, user_data);
}

static object *source_of(const object *memory) { return memory->parent->kind & ANY_MEMORY ? memory->parent : NULL; }

cl_int CL_API_CALL clGetMemObjectInfo(cl_mem handle, cl_mem_info name, QUERY_PARAMETERS) {
    CALL;
    object *memory = use(&call, handle, ANY_MEMORY);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_MEM_TYPE: return REPLY(cl_mem_object_type, memory->memory.type);
    case CL_MEM_FLAGS: return REPLY(cl_mem_flags, memory->memory.flags);
    case CL_MEM_SIZE: return REPLY(size_t, memory->memory.size);
    case CL_MEM_OFFSET: return REPLY(size_t, memory->memory.offset);
    case CL_MEM_REFERENCE_COUNT: return REPLY(cl_uint, memory->references);
    case CL_MEM_CONTEXT: return REPLY_HANDLE(memory->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return REPLY_HANDLE(source_of(memory));
    case CL_MEM_PROPERTIES: return REPLY_PROPERTIES(memory);
    default: return CL_INVALID_VALUE;
    }
}

cl_int CL_API_CALL clGetImageInfo(cl_mem handle, cl_image_info name, QUERY_PARAMETERS) {
    CALL;
    object *image = use(&call, handle, IMAGE);
    require(&call, name == CL_IMAGE_BUFFER, CL_INVALID_VALUE);
    return refused(&call) ? call.status : REPLY_HANDLE(source_of(image));
}
