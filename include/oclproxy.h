/* The proxy's own functions. Look each one up by name, on any platform:
 *
 *     clDetachOCLPROXY_fn detach = (clDetachOCLPROXY_fn)
 *         clGetExtensionFunctionAddressForPlatform(platform, "clDetachOCLPROXY");
 *     if (detach) detach();
 *
 * The look-up gives NULL when the program runs without the proxy. */
#ifndef OCLPROXY_H
#define OCLPROXY_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Finishes every queue and releases every object, children first. Callbacks fire. Platforms and root devices stay
 * valid, and the program can make new contexts afterwards.
 *
 * CL_INVALID_OPERATION: called from an OpenCL callback.
 * CL_OUT_OF_RESOURCES: a context missed OCL_PROXY_DEADLINE, or the runtime failed a step. The log has the cause. */
typedef cl_int(CL_API_CALL *clDetachOCLPROXY_fn)(void);

/* The same for one context and all that belongs to it. Other contexts keep running. */
typedef cl_int(CL_API_CALL *clDetachContextOCLPROXY_fn)(cl_context context);

/* Names any OpenCL object in the proxy's messages and plans. The label is copied, and NULL removes it.
 *
 * CL_INVALID_VALUE: the object is not alive, or the label is longer than 1,024 bytes. */
typedef cl_int(CL_API_CALL *clSetObjectLabelOCLPROXY_fn)(void *object, const char *label);

/* Gives the steps that a detach would take now, as text. It works like the clGet...Info functions. */
typedef cl_int(CL_API_CALL *clGetTeardownPlanOCLPROXY_fn)(size_t size, char *text, size_t *size_ret);

#ifdef __cplusplus
}
#endif

#endif
