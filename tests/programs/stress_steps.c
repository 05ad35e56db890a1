/* Uses every kind of object while the driver's script fails or stalls one call: stress_steps ENDING [MEANWHILE].
 *
 * ENDING is release, detach or exit. With MEANWHILE, which is detach or exit, the steps run on a second thread, and the
 * first does that as soon as the driver stalls. Each step is marked in the driver's record, with its result. */
#include "scripted.h"

#include <stdatomic.h>
#include <time.h>

enum { OWN_STATUS = 7, LONGEST_DETACH_S = 10 };

static clDetachOCLPROXY_fn detach;
static atomic_bool interrupted, finished;
static session s;

static void begin(const char *call) {
    char line[128];
    snprintf(line, sizeof line, "step %.*s", (int)strcspn(call, "("), call);
    mark(line);
}

static cl_int end(cl_int status) {
    char line[32];
    snprintf(line, sizeof line, "returned %d", status);
    mark(line);
    if (status && interrupted) pthread_exit(NULL);
    return status;
}

#define ONCE(call) (begin(#call), end(call))
/* The script fails only one call, so a second try must succeed unless the first left the graph wrong. */
#define STEP(call)                     \
    do {                               \
        if (ONCE(call)) OK(ONCE(call)); \
    } while (0)

#define TRY_TO_MAKE(function, ...) (begin(#function), made_ = function(__VA_ARGS__, &status_), end(status_))
#define MAKE(function, ...)                                             \
    ({                                                                  \
        cl_int status_ = 1;                                             \
        void *made_;                                                    \
        if (TRY_TO_MAKE(function, __VA_ARGS__)) {                       \
            CHECK(!made_);                                              \
            OK(TRY_TO_MAKE(function, __VA_ARGS__));                     \
        }                                                               \
        CHECK(made_);                                                   \
        made_;                                                          \
    })

#define EXPECT_ANSWER(function, handle, name, want)                \
    do {                                                           \
        void *answer_;                                             \
        STEP(function(handle, name, sizeof answer_, &answer_, NULL)); \
        EXPECT(answer_, want);                                     \
    } while (0)

/* Looked up first, so that no step includes a look-up. */
#define EXTENSIONS(X)                                                                                             \
    X(clDeviceMemAllocINTEL) X(clMemFreeINTEL) X(clCreateSemaphoreWithPropertiesKHR) X(clReleaseSemaphoreKHR)    \
    X(clEnqueueSignalSemaphoresKHR) X(clCreateCommandBufferKHR) X(clCommandNDRangeKernelKHR)                      \
    X(clFinalizeCommandBufferKHR) X(clEnqueueCommandBufferKHR) X(clReleaseCommandBufferKHR)
#define DECLARE(name) name##_fn name;
#define LOOK_UP(name) CHECK(ext.name = EXTENSION(name));
static struct {
    EXTENSIONS(DECLARE)
} ext;

static cl_device_id parts[2];
static cl_mem buffer, part, image, view, pipe_object, on_svm;
static void *mapped, *svm, *usm;
static cl_sampler sampler;
static cl_program program;
static cl_kernel kernel, copy;
static cl_semaphore_khr semaphore;
static cl_command_buffer_khr commands;
static cl_event launched, gate, gated;

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *unused) {
    (void)status, (void)unused;
    EXPECT(event, launched);
    mark("callback event");
}

static void CL_CALLBACK on_destruction(cl_mem memory, void *unused) {
    (void)unused;
    EXPECT(memory, image);
    mark("callback image");
}

static cl_int allocate_svm(void) { return (svm = clSVMAlloc(s.context, CL_MEM_READ_WRITE, 64, 0)) ? CL_SUCCESS : 1; }

static void use_memory(void) {
    buffer = MAKE(clCreateBuffer, s.context, 0, 256, NULL);
    STEP(clRetainMemObject(buffer));
    STEP(clReleaseMemObject(buffer));
    const cl_buffer_region half = {128, 128};
    part = MAKE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &half);
    EXPECT_ANSWER(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT, buffer);
    static cl_int written = 42, read;
    STEP(clEnqueueWriteBuffer(s.queue, buffer, CL_FALSE, 0, sizeof written, &written, 0, NULL, NULL));
    STEP(clEnqueueCopyBuffer(s.queue, buffer, part, 0, 0, sizeof written, 0, NULL, NULL));
    STEP(clEnqueueReadBuffer(s.queue, part, CL_TRUE, 0, sizeof read, &read, 0, NULL, NULL));
    EXPECT(read, written);
    mapped = MAKE(clEnqueueMapBuffer, s.queue, part, CL_TRUE, CL_MAP_READ, 0, 16, 0, NULL, NULL);

    const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    const cl_image_desc plain = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 16};
    const cl_image_desc on_buffer = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 16, .buffer = buffer};
    image = MAKE(clCreateImage, s.context, 0, &format, &plain, NULL);
    STEP(clSetMemObjectDestructorCallback(image, on_destruction, NULL));
    view = MAKE(clCreateImage, s.context, 0, &format, &on_buffer, NULL);
    pipe_object = MAKE(clCreatePipe, s.context, 0, 4, 4, NULL);
    STEP(allocate_svm());
    on_svm = MAKE(clCreateBuffer, s.context, CL_MEM_USE_HOST_PTR, 64, svm);
    usm = MAKE(ext.clDeviceMemAllocINTEL, s.context, s.device, NULL, 64, 0);
}

static void use_kernels(void) {
    const char *source = "kernel void three(global int *buffer, sampler_t sampler, global int *svm) {}";
    sampler = MAKE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
    program = MAKE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    STEP(clBuildProgram(program, 1, &s.device, NULL, NULL, NULL));
    kernel = MAKE(clCreateKernel, program, "three");
    STEP(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    STEP(clSetKernelArg(kernel, 0, sizeof part, &part));
    STEP(clSetKernelArg(kernel, 1, sizeof sampler, &sampler));
    STEP(clSetKernelArgSVMPointer(kernel, 2, svm));
    copy = MAKE(clCloneKernel, kernel);
    EXPECT_ANSWER(clGetKernelInfo, copy, CL_KERNEL_PROGRAM, program);

    const size_t one = 1;
    commands = MAKE(ext.clCreateCommandBufferKHR, 1, &s.queue, NULL);
    /* The first call of a function and the later ones take different ways through the proxy. */
    cl_command_buffer_khr second = MAKE(ext.clCreateCommandBufferKHR, 1, &s.queue, NULL);
    ONCE(ext.clReleaseCommandBufferKHR(second));
    STEP(ext.clCommandNDRangeKernelKHR(commands, NULL, NULL, kernel, 1, NULL, &one, NULL, 0, NULL, NULL, NULL));
    STEP(ext.clFinalizeCommandBufferKHR(commands));
    STEP(ext.clEnqueueCommandBufferKHR(0, NULL, commands, 0, NULL, NULL));
    STEP(clEnqueueNDRangeKernel(s.queue, copy, 1, NULL, &one, NULL, 0, NULL, &launched));
}

static void use_events(void) {
    STEP(clSetEventCallback(launched, CL_COMPLETE, on_event, NULL));
    STEP(clFlush(s.queue));
    STEP(clWaitForEvents(1, &launched));
    EXPECT_ANSWER(clGetEventInfo, launched, CL_EVENT_COMMAND_QUEUE, s.queue);
    cl_ulong time;
    STEP(clGetEventProfilingInfo(launched, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    const cl_semaphore_properties_khr binary[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    semaphore = MAKE(ext.clCreateSemaphoreWithPropertiesKHR, s.context, binary);
    STEP(ext.clEnqueueSignalSemaphoresKHR(s.queue, 1, &semaphore, NULL, 1, &launched, NULL));
    gate = MAKE(clCreateUserEvent, s.context);
    STEP(clEnqueueMarkerWithWaitList(s.queue, 1, &gate, &gated));
}

/* A release that fails is not tried again, as the handle is dead by then. */
static void release_everything(void) {
    STEP(clSetUserEventStatus(gate, CL_COMPLETE));
    STEP(clEnqueueUnmapMemObject(s.queue, part, mapped, 0, NULL, NULL));
    STEP(clFinish(s.queue));
    const cl_event events[] = {gated, gate, launched};
    for (size_t i = 0; i < COUNT(events); i++) ONCE(clReleaseEvent(events[i]));
    ONCE(ext.clReleaseSemaphoreKHR(semaphore));
    ONCE(ext.clReleaseCommandBufferKHR(commands));
    ONCE(clReleaseKernel(copy));
    ONCE(clReleaseKernel(kernel));
    ONCE(clReleaseProgram(program));
    ONCE(clReleaseSampler(sampler));
    const cl_mem memory[] = {on_svm, pipe_object, view, image, part, buffer};
    for (size_t i = 0; i < COUNT(memory); i++) ONCE(clReleaseMemObject(memory[i]));
    STEP(ext.clMemFreeINTEL(s.context, usm));
    clSVMFree(s.context, svm);
    ONCE(clReleaseCommandQueue(s.queue));
    ONCE(clReleaseContext(s.context));
    for (size_t i = 0; i < COUNT(parts); i++) ONCE(clReleaseDevice(parts[i]));
}

static cl_int timed_detach(void) {
    time_t start = time(NULL);
    cl_int status = detach();
    CHECK(time(NULL) - start < LONGEST_DETACH_S);
    return status;
}

static int count_notes(const char *start) {
    FILE *record = open_record("r");
    int count = 0;
    for (char line[1024]; fgets(line, sizeof line, record);) count += !strncmp(line, start, strlen(start));
    fclose(record);
    return count;
}

/* Once the driver goes on, so does what an earlier detach walked away from, and a later one must finish the job. */
static void resume_and_detach(void) {
    resume();
    if (gate) clSetUserEventStatus(gate, CL_COMPLETE); /* in case the driver would not fail it */
    time_t limit = time(NULL) + LONGEST_DETACH_S;
    for (; timed_detach(); usleep(1000)) CHECK(time(NULL) < limit);
    /* A release that stalled is in no plan any more, so no detach waits for it. */
    while (count_notes("stalled ") && count_notes("released ") < count_notes("new ") && time(NULL) < limit) usleep(1000);
}

static void note_finished(void *unused) {
    (void)unused;
    finished = true;
}

static void *take_steps(void *ending) {
    pthread_cleanup_push(note_finished, NULL);
    mark("using");
    STEP(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    STEP(clCreateSubDevices(s.device, halves, COUNT(parts), parts, NULL));
    s.device = parts[0];
    s.context = MAKE(clCreateContext, NULL, 1, &s.device, NULL, NULL);
    EXPECT_ANSWER(clGetContextInfo, s.context, CL_CONTEXT_DEVICES, s.device);
    s.queue = MAKE(clCreateCommandQueue, s.context, s.device, CL_QUEUE_PROFILING_ENABLE);
    use_memory();
    use_kernels();
    use_events();
    mark("ending");
    if (!strcmp(ending, "release")) release_everything();
    if (!strcmp(ending, "detach") && ONCE(timed_detach())) resume_and_detach();
    pthread_cleanup_pop(true);
    return NULL;
}

static void interrupt_steps(char *ending, const char *meanwhile) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, take_steps, ending), 0);
    while (!finished && !count_notes("stalled ")) usleep(1000);
    interrupted = true;
    if (!strcmp(meanwhile, "exit")) return;
    timed_detach();
    resume();
    pthread_join(thread, NULL);
    resume_and_detach();
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    s.platform = first_platform();
    CHECK(detach = EXTENSION(clDetachOCLPROXY));
    EXTENSIONS(LOOK_UP)
    if (argc > 2)
        interrupt_steps(argv[1], argv[2]);
    else
        take_steps(argv[1]);
    mark("exiting");
    printf("stdio\n");
    return OWN_STATUS;
}
