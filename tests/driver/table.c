/* The ways to reach the driver's functions: its dispatch table and its look-ups. */
#include "driver.h"

#include <stddef.h>

#define SLOT_OF(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define SLOT(name) [SLOT_OF(name)] = ENTRY(name)
#define ICD2_TAG ((function)(uintptr_t)0x4F50454E434C3331)

enum { SLOTS_1_1 = SLOT_OF(clCreateSubDevices), SLOTS_3_0 = SLOT_OF(clSetContextDestructorCallback) + 1 };

const void *dispatch_table;

static void *CL_API_CALL look_up_extension(const char *name);
static void *CL_API_CALL look_up_for_icd2(cl_platform_id platform, const char *name);

/* No proxy can know which of its parameters are handles. */
static cl_int CL_API_CALL clUnheardOfTEST(cl_platform_id platform) {
    CALL;
    use(&call, platform, PLATFORM);
    refused(&call);
    return call.status;
}

static const struct entry slots[SLOTS_3_0] = {
    [SLOT_OF(clGetPlatformIDs)] = {"clGetPlatformIDs", (function)clIcdGetPlatformIDsKHR},
    /* The exported name could bind to the OpenCL loader's function. */
    [SLOT_OF(clGetExtensionFunctionAddress)] = {"clGetExtensionFunctionAddress", (function)look_up_extension},
    SLOT(clGetExtensionFunctionAddressForPlatform),
    SLOT(clGetPlatformInfo),
    SLOT(clGetDeviceIDs),
    SLOT(clGetDeviceInfo),
    SLOT(clCreateContext),
    SLOT(clCreateContextFromType),
    SLOT(clRetainContext),
    SLOT(clReleaseContext),
    SLOT(clGetContextInfo),
    SLOT(clCreateCommandQueue),
    SLOT(clRetainCommandQueue),
    SLOT(clReleaseCommandQueue),
    SLOT(clGetCommandQueueInfo),
    SLOT(clCreateBuffer),
    SLOT(clRetainMemObject),
    SLOT(clReleaseMemObject),
    SLOT(clGetMemObjectInfo),
    SLOT(clGetImageInfo),
    SLOT(clCreateSampler),
    SLOT(clRetainSampler),
    SLOT(clReleaseSampler),
    SLOT(clGetSamplerInfo),
    SLOT(clCreateProgramWithSource),
    SLOT(clRetainProgram),
    SLOT(clReleaseProgram),
    SLOT(clBuildProgram),
    SLOT(clGetProgramInfo),
    SLOT(clGetProgramBuildInfo),
    SLOT(clCreateKernel),
    SLOT(clRetainKernel),
    SLOT(clReleaseKernel),
    SLOT(clSetKernelArg),
    SLOT(clGetKernelInfo),
    SLOT(clWaitForEvents),
    SLOT(clGetEventInfo),
    SLOT(clRetainEvent),
    SLOT(clReleaseEvent),
    SLOT(clGetEventProfilingInfo),
    SLOT(clFlush),
    SLOT(clFinish),
    SLOT(clEnqueueReadBuffer),
    SLOT(clEnqueueWriteBuffer),
    SLOT(clEnqueueCopyBuffer),
    SLOT(clEnqueueMapBuffer),
    SLOT(clEnqueueUnmapMemObject),
    SLOT(clEnqueueNDRangeKernel),
    SLOT(clEnqueueTask),
    SLOT(clEnqueueMarker),
    SLOT(clEnqueueWaitForEvents),
    SLOT(clEnqueueBarrier),
    SLOT(clCreateFromGLBuffer),
    SLOT(clGetGLObjectInfo),
    SLOT(clEnqueueAcquireGLObjects),
    SLOT(clEnqueueReleaseGLObjects),
    SLOT(clGetGLContextInfoKHR),
    SLOT(clSetEventCallback),
    SLOT(clCreateSubBuffer),
    SLOT(clSetMemObjectDestructorCallback),
    SLOT(clCreateUserEvent),
    SLOT(clSetUserEventStatus),
    SLOT(clCreateSubDevices),
    SLOT(clRetainDevice),
    SLOT(clReleaseDevice),
    SLOT(clCreateImage),
    SLOT(clGetKernelArgInfo),
    SLOT(clEnqueueMarkerWithWaitList),
    SLOT(clEnqueueBarrierWithWaitList),
    SLOT(clCreateCommandQueueWithProperties),
    SLOT(clCreatePipe),
    SLOT(clSVMAlloc),
    SLOT(clSVMFree),
    SLOT(clEnqueueSVMMemcpy),
    SLOT(clCreateSamplerWithProperties),
    SLOT(clSetKernelArgSVMPointer),
    SLOT(clCloneKernel),
    SLOT(clSetProgramReleaseCallback),
    SLOT(clCreateBufferWithProperties),
    SLOT(clCreateImageWithProperties),
    SLOT(clSetContextDestructorCallback),
};

static const struct entry extensions[] = {
    ENTRY(clIcdGetPlatformIDsKHR),
    ENTRY(clGetPlatformInfo), /* ocl-icd looks for it here. */
    ENTRY(clGetGLContextInfoKHR),
    ENTRY(clUnheardOfTEST),
    ENTRY(clSetKernelArgMemPointerINTEL),
    ENTRY(clHostMemAllocINTEL),
    ENTRY(clDeviceMemAllocINTEL),
    ENTRY(clSharedMemAllocINTEL),
    ENTRY(clMemFreeINTEL),
    ENTRY(clMemBlockingFreeINTEL),
    ENTRY(clGetMemAllocInfoINTEL),
    ENTRY(clCreateSemaphoreWithPropertiesKHR),
    ENTRY(clRetainSemaphoreKHR),
    ENTRY(clReleaseSemaphoreKHR),
    ENTRY(clEnqueueWaitSemaphoresKHR),
    ENTRY(clEnqueueSignalSemaphoresKHR),
    ENTRY(clGetSemaphoreHandleForTypeKHR),
    ENTRY(clGetSemaphoreInfoKHR),
    ENTRY(clEnqueueAcquireExternalMemObjectsKHR),
    ENTRY(clEnqueueReleaseExternalMemObjectsKHR),
    ENTRY(clEnqueueMemcpyINTEL),
};

static const struct entry icd2_functions[] = {
    {"clIcdGetFunctionAddressForPlatformKHR", (function)look_up_for_icd2},
    ENTRY(clIcdSetPlatformDispatchDataKHR),
};

static bool left_out(const char *name) {
    for (const char *list = script.null_slots; *list; list += *list == ',') {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && !strncmp(list, name, length)) return true;
        list += length;
    }
    return false;
}

function find_entry(const struct entry *entries, size_t count, const char *name) {
    for (size_t i = 0; name && i < count; i++)
        if (entries[i].name && !strcmp(entries[i].name, name)) return left_out(name) ? NULL : entries[i].address;
    return NULL;
}

static function find_extension(const char *name) {
    function found = find_entry(extensions, COUNT(extensions), name);
    if (!found && script.table == TABLE_ICD2) found = find_entry(icd2_functions, COUNT(icd2_functions), name);
    return found ? found : find_command_buffer_function(name);
}

static void *CL_API_CALL look_up_extension(const char *name) {
    NAMED_CALL("clGetExtensionFunctionAddress", NULL);
    return refused(&call) ? NULL : (void *)find_extension(name);
}

EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name) { return look_up_extension(name); }

void *CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    CALL;
    use(&call, platform, PLATFORM);
    return refused(&call) ? NULL : (void *)find_extension(name);
}

static void *CL_API_CALL look_up_for_icd2(cl_platform_id platform, const char *name) {
    NAMED_CALL("clIcdGetFunctionAddressForPlatformKHR", NULL);
    use(&call, platform, PLATFORM);
    if (refused(&call)) return NULL;
    function found = find_entry(slots, COUNT(slots), name);
    return (void *)(found ? found : find_extension(name));
}

static void unusable_slot(void) { die("a slot of an ICD 2.0 table was called"); }

static function slot_value(size_t slot) {
    if (script.table != TABLE_ICD2) return find_entry(&slots[slot], 1, slots[slot].name);
    return slot == SLOT_OF(clGetPlatformIDs) || slot == SLOT_OF(clUnloadCompiler) ? ICD2_TAG : unusable_slot;
}

void build_table(void) {
    size_t count = script.table == TABLE_1_1 ? SLOTS_1_1 : SLOTS_3_0;
    function *table = allocate_before_unreadable_page(count * sizeof *table);
    for (size_t slot = 0; slot < count; slot++) table[slot] = slot_value(slot);
    dispatch_table = table;
}
