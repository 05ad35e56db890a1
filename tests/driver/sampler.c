/* Samplers. No kernel runs, so their settings do not matter. */
#include "driver.h"

static cl_sampler create_sampler(const char *name, cl_context handle, cl_int *status_ret) {
    NAMED_CALL(name, status_ret);
    object *context = use(&call, handle, CONTEXT);
    return refused(&call) ? NULL : (cl_sampler)create(SAMPLER, context);
}

cl_sampler CL_API_CALL clCreateSampler(cl_context context, UNUSED cl_bool normalized,
                                       UNUSED cl_addressing_mode addressing, UNUSED cl_filter_mode filter,
                                       cl_int *status_ret) {
    return create_sampler(__func__, context, status_ret);
}

cl_sampler CL_API_CALL clCreateSamplerWithProperties(cl_context context, UNUSED const cl_sampler_properties *properties,
                                                     cl_int *status_ret) {
    return create_sampler(__func__, context, status_ret);
}

cl_int CL_API_CALL clRetainSampler(cl_sampler sampler) { return retain(__func__, sampler, SAMPLER); }
cl_int CL_API_CALL clReleaseSampler(cl_sampler sampler) { return release(__func__, sampler, SAMPLER); }

cl_int CL_API_CALL clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, QUERY_PARAMETERS) {
    CALL;
    object *sampler = use(&call, handle, SAMPLER);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_SAMPLER_CONTEXT: return REPLY_HANDLE(sampler->context);
    case CL_SAMPLER_REFERENCE_COUNT: return REPLY(cl_uint, sampler->references);
    default: return CL_INVALID_VALUE;
    }
}
