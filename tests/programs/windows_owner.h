/* A DLL's objects, which it gives back when the process terminates. */
#include "ending.h"

#ifdef __cplusplus
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT __declspec(dllexport)
#endif

static session owned;
static cl_mem counter;
static cl_kernel kernel;
static cl_event event;
static void *svm;

EXPORT void acquire(void) {
    owned = open_session();
    kernel = increment_kernel(owned, counter = int_buffer(owned, 0));
    CHECK(svm = clSVMAlloc(owned.context, CL_MEM_READ_WRITE, 64, 0));
    OK(LAUNCH(owned.queue, kernel, &event));
    OK(clRetainMemObject(counter));
    /* Makes the event old enough to be reclaimed. */
    if (getenv("LEAKS"))
        for (int left = atoi(getenv("LEAKS")); left > 0; left--) marker(owned, NULL);
    OK(clFinish(owned.queue));
}

/* Wine swallows a crash in DllMain, so only the last mark shows that there was none. */
EXPORT void give_back(void) {
    if (!kernel) return;
    mark("giving back");
    OK(clReleaseEvent(event));
    OK(clRetainKernel(kernel));
    OK(clReleaseKernel(kernel));
    OK(clReleaseKernel(kernel));
    EXPECT(clFinish(owned.queue), CL_INVALID_OPERATION);
    cl_int status = CL_SUCCESS;
    EXPECT(clCreateBuffer(owned.context, 0, 4, NULL, &status), NULL);
    EXPECT(status, CL_INVALID_OPERATION);
    clSVMFree(owned.context, svm);
    OK(clReleaseMemObject(counter));
    if (!getenv("FORGETS")) OK(clReleaseMemObject(counter));
    OK(clReleaseCommandQueue(owned.queue));
    OK(clReleaseContext(owned.context));
    kernel = NULL;
    mark("gave back");
}

static void *work_for_ever(void *rounds) {
    for (session s = open_session();; __atomic_add_fetch((int *)rounds, 1, __ATOMIC_SEQ_CST)) exercise(s);
    return NULL;
}

EXPORT void start_workers(void) {
    static int rounds[3];
    for (size_t i = 0; i < COUNT(rounds); i++) spawn(work_for_ever, &rounds[i]);
    for (size_t i = 0; i < COUNT(rounds); i++)
        while (!__atomic_load_n(&rounds[i], __ATOMIC_SEQ_CST)) usleep(1000);
    dawdle(10);
}
