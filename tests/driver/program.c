/* Programs. A program's storage is its source. */
#include "driver.h"

typedef void(CL_CALLBACK *program_callback)(cl_program, void *);

static size_t length_of(const char **strings, const size_t *lengths, cl_uint i) {
    return lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
}

cl_program CL_API_CALL clCreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                                 const size_t *lengths, cl_int *status_ret) {
    CREATING_CALL(status_ret);
    object *context = use(&call, handle, CONTEXT);
    require(&call, count && strings, CL_INVALID_VALUE);
    if (refused(&call)) return NULL;
    size_t size = 1;
    for (cl_uint i = 0; i < count; i++) size += length_of(strings, lengths, i);
    object *program = create(PROGRAM, context);
    program->storage = allocate(size);
    for (cl_uint i = 0; i < count; i++) strncat(program->storage, strings[i], length_of(strings, lengths, i));
    return (cl_program)program;
}

cl_int CL_API_CALL clBuildProgram(cl_program handle, cl_uint count, const cl_device_id *devices,
                                  UNUSED const char *options, program_callback notify, void *user_data) {
    CALL;
    object *program = use(&call, handle, PROGRAM);
    use_all(&call, count, devices, ANY_DEVICE);
    if (refused(&call)) return call.status;
    start_compiler();
    program->program.built = true;
    if (notify)
        call_back_soon((struct callback){
            .notify = (function)notify, .user_data = user_data, .subject = program, .holds_subject = true});
    return CL_SUCCESS;
}

cl_int CL_API_CALL clRetainProgram(cl_program program) { return retain(__func__, program, PROGRAM); }
cl_int CL_API_CALL clReleaseProgram(cl_program program) { return release(__func__, program, PROGRAM); }

cl_int CL_API_CALL clSetProgramReleaseCallback(cl_program program, program_callback notify, void *user_data) {
    return set_destructor(__func__, program, PROGRAM, (function)notify, user_data);
}

cl_int CL_API_CALL clGetProgramInfo(cl_program handle, cl_program_info name, QUERY_PARAMETERS) {
    CALL;
    object *program = use(&call, handle, PROGRAM);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_PROGRAM_CONTEXT: return REPLY_HANDLE(program->context);
    case CL_PROGRAM_NUM_DEVICES: return REPLY(cl_uint, program->context->held.count);
    case CL_PROGRAM_DEVICES: return REPLY_HANDLES(program->context->held);
    case CL_PROGRAM_SOURCE: return REPLY_TEXT(program->storage);
    case CL_PROGRAM_REFERENCE_COUNT: return REPLY(cl_uint, program->references);
    default: return CL_INVALID_VALUE;
    }
}

cl_int CL_API_CALL clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                                         QUERY_PARAMETERS) {
    CALL;
    object *program = use(&call, handle, PROGRAM);
    use(&call, device, ANY_DEVICE);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return REPLY(cl_build_status, program->program.built ? CL_BUILD_SUCCESS : CL_BUILD_NONE);
    case CL_PROGRAM_BUILD_LOG: return REPLY_TEXT("");
    default: return CL_INVALID_VALUE;
    }
}
