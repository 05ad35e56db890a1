/* Memory shared with GL and other APIs. There is no display: any GL name will do. */
#include "driver.h"

enum { GL_BUFFER_BYTES = 256 };

cl_int CL_API_CALL clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info name,
                                         QUERY_PARAMETERS) {
    CALL;
    use_properties(&call, properties);
    require(&call, find_property(properties, CL_GL_CONTEXT_KHR), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    if (refused(&call)) return call.status;
    const struct list *devices = &platform_in(properties)->held;
    switch (name) {
    case CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR: return REPLY_HANDLE(devices->items[0]);
    case CL_DEVICES_FOR_GL_CONTEXT_KHR: return REPLY_HANDLES(*devices);
    default: return CL_INVALID_VALUE;
    }
}

cl_mem CL_API_CALL clCreateFromGLBuffer(cl_context handle, cl_mem_flags flags, cl_GLuint gl_name, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *context = use(&call, handle, CONTEXT);
    require(&call, find_property(context->properties, CL_GL_CONTEXT_KHR), CL_INVALID_CONTEXT);
    if (refused(&call)) return NULL;
    object *buffer = create_memory(BUFFER, context, CL_MEM_OBJECT_BUFFER, flags, GL_BUFFER_BYTES, NULL);
    buffer->memory.gl_name = gl_name;
    return (cl_mem)buffer;
}

cl_int CL_API_CALL clGetGLObjectInfo(cl_mem handle, cl_gl_object_type *type, cl_GLuint *gl_name) {
    CALL;
    object *memory = use(&call, handle, ANY_MEMORY);
    require(&call, memory->memory.gl_name, CL_INVALID_GL_OBJECT);
    if (refused(&call)) return call.status;
    if (type) *type = CL_GL_OBJECT_BUFFER;
    if (gl_name) *gl_name = memory->memory.gl_name;
    return CL_SUCCESS;
}

#define HAND_OVER(name, type)                                                                                          \
    cl_int CL_API_CALL name(cl_command_queue queue, cl_uint count, const cl_mem *memories, EVENT_PARAMETERS) {         \
        return enqueue_on_all(__func__, type, queue, count, memories, ANY_MEMORY, num_waits, waits, event);            \
    }

HAND_OVER(clEnqueueAcquireGLObjects, CL_COMMAND_ACQUIRE_GL_OBJECTS)
HAND_OVER(clEnqueueReleaseGLObjects, CL_COMMAND_RELEASE_GL_OBJECTS)
HAND_OVER(clEnqueueAcquireExternalMemObjectsKHR, CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR)
HAND_OVER(clEnqueueReleaseExternalMemObjectsKHR, CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR)
