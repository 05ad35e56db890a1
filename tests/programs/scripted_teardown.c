/* Programs that leave objects for the proxy to tear down, at exit or on request. */
#include "scripted.h"

enum { OWN_EXIT_STATUS = 7 };

static session open_session_on_sub_device(void) {
    session s = first_device(first_platform());
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    cl_device_id parts[2];
    OK(clCreateSubDevices(s.device, halves, COUNT(parts), parts, NULL));
    s.device = parts[0];
    return with_context(s, NULL);
}

static void leak_memory(session s) {
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, 256, NULL);
    const cl_buffer_region half = {128, 128};
    cl_mem part = CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &half);
    CREATE(clEnqueueMapBuffer, s.queue, part, CL_TRUE, CL_MAP_READ, 0, 16, 0, NULL, NULL);

    const cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    const cl_image_desc plain = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 16};
    const cl_image_desc view = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 16, .buffer = buffer};
    CREATE(clCreateImage, s.context, 0, &format, &plain, NULL);
    CREATE(clCreateImage, s.context, 0, &format, &view, NULL);
    CREATE(clCreatePipe, s.context, 0, 4, 4, NULL);

    void *svm = clSVMAlloc(s.context, CL_MEM_READ_WRITE, 64, 0);
    CREATE(clCreateBuffer, s.context, CL_MEM_USE_HOST_PTR, 64, svm);
    CREATE(EXTENSION(clDeviceMemAllocINTEL), s.context, s.device, NULL, 64, 0);
}

/* Ends with unfinished work, if the driver is slow, whose event is event#1. */
static session leak_every_kind(void) {
    session s = open_session_on_sub_device();
    /* Older than its kernel, so that newest-first is not the right order. */
    cl_command_buffer_khr commands = CREATE(EXTENSION(clCreateCommandBufferKHR), 1, &s.queue, NULL);
    leak_memory(s);
    CREATE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
    const cl_semaphore_properties_khr binary[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0};
    CREATE(EXTENSION(clCreateSemaphoreWithPropertiesKHR), s.context, binary);

    cl_mem counter = int_buffer(s, 0);
    OK(clRetainMemObject(counter));
    cl_kernel kernel = CREATE(clCreateKernel, build_program(s, INCREMENT_SOURCE, NULL), "increment");
    OK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    record_launch(commands, kernel);
    cl_event launched;
    OK(LAUNCH(s.queue, kernel, &launched));
    CREATE(clCreateUserEvent, s.context);
    mark("leaked");
    return s;
}

static void exit_with_every_kind(void) {
    leak_every_kind();
    exit(OWN_EXIT_STATUS);
}

static void detach(void) {
    OK(EXTENSION(clDetachOCLPROXY)());
    mark("detached");
}

static void detach_context(session s) {
    OK(EXTENSION(clDetachContextOCLPROXY)(s.context));
    mark("detached");
}

static void detach_every_kind(void) {
    leak_every_kind();
    detach();
}

static void leak_and_return(void) {
    session s = open_session();
    exercise(s);
    cl_event launched;
    OK(LAUNCH(s.queue, increment_kernel(s, int_buffer(s, 0)), &launched));
}

static void exit_sharing_with_gl(void) {
    CREATE(clCreateFromGLBuffer, open_gl_session().context, 0, 1);
    int_buffer(open_session(), 0);
}

static void exit_with_unfinished_read(void) {
    session s = open_session();
    cl_int on_the_stack;
    OK(clEnqueueReadBuffer(s.queue, int_buffer(s, 0), CL_FALSE, 0, sizeof on_the_stack, &on_the_stack, 0, NULL, NULL));
    int_buffer(open_session(), 0);
}

static struct {
    cl_event event;
    cl_mem buffer;
    cl_context context;
} called_with;

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *text) {
    EXPECT(status, CL_COMPLETE);
    called_with.event = event;
    mark(text);
}

static void CL_CALLBACK on_buffer(cl_mem buffer, void *text) {
    called_with.buffer = buffer;
    mark(text);
}

static void CL_CALLBACK on_context(cl_context context, void *text) {
    called_with.context = context;
    mark(text);
}

static void set_callbacks(cl_event event, cl_mem buffer, cl_context context) {
    OK(clSetEventCallback(event, CL_COMPLETE, on_event, "callback event"));
    OK(clSetMemObjectDestructorCallback(buffer, on_buffer, "callback older-buffer"));
    OK(clSetMemObjectDestructorCallback(buffer, on_buffer, "callback newer-buffer"));
    OK(clSetContextDestructorCallback(context, on_context, "callback context"));
}

static void detach_with_callbacks(void) {
    session s = open_session();
    cl_mem buffer = int_buffer(s, 0);
    cl_event event = marker(s, NULL);
    set_callbacks(event, buffer, s.context);
    detach();
    EXPECT(called_with.event, event);
    EXPECT(called_with.buffer, buffer);
    EXPECT(called_with.context, s.context);
}

static void exit_with_callbacks(void) {
    session s = open_session();
    set_callbacks(marker(s, NULL), int_buffer(s, 0), s.context);
}

static void use_old_handles_after_attaching_again(void) {
    session old = open_session();
    cl_mem buffer = int_buffer(old, 0);
    cl_event event = marker(old, NULL);
    detach();
    session fresh = with_context(old, NULL);
    EXPECT(clReleaseEvent(event), CL_INVALID_EVENT);
    EXPECT(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    EXPECT(clFinish(old.queue), CL_INVALID_COMMAND_QUEUE);
    EXPECT(clRetainContext(old.context), CL_INVALID_CONTEXT);
    exercise(fresh);
    detach();
    detach();
}

static void detach_one_of_two(void) {
    session leaving = open_session(), staying = open_session();
    int_buffer(leaving, 1);
    cl_mem kept = int_buffer(staying, 2);
    cl_event gate = CREATE(clCreateUserEvent, staying.context);
    detach_context(leaving);
    EXPECT(status_of(gate), CL_SUBMITTED);
    EXPECT(read_int(staying, kept), 2);
    exercise(staying);
    EXPECT(clFinish(leaving.queue), CL_INVALID_COMMAND_QUEUE);
    EXPECT(EXTENSION(clDetachContextOCLPROXY)(leaving.context), CL_INVALID_CONTEXT);
}

static void detach_with_unset_user_event(void) {
    session s = open_session();
    marker(s, CREATE(clCreateUserEvent, s.context));
    detach();
}

static void detach_with_released_user_event(void) {
    session s = open_session();
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    OK(clEnqueueBarrierWithWaitList(s.queue, 1, &gate, NULL));
    OK(clReleaseEvent(gate));
    detach();
}

static void CL_CALLBACK try_to_detach(cl_event event, cl_int status, void *context) {
    EXPECT(status_of(event), status);
    EXPECT(EXTENSION(clDetachOCLPROXY)(), CL_INVALID_OPERATION);
    EXPECT(EXTENSION(clDetachContextOCLPROXY)(context), CL_INVALID_OPERATION);
    mark("refused");
}

static void detach_from_callback(void) {
    session s = open_session();
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    OK(clSetEventCallback(marker(s, gate), CL_COMPLETE, try_to_detach, s.context));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    await_record("refused");
    exercise(s);
}

static void detach_in_trouble(void) {
    EXPECT(EXTENSION(clDetachOCLPROXY)(), CL_OUT_OF_RESOURCES);
    mark("detached");
}

static void detach_stuck_and_healthy_contexts(void) {
    session stuck = open_session(), healthy = open_session();
    label(stuck.context, "the stuck one");
    int_buffer(stuck, 0);
    int_buffer(healthy, 0);
    detach_in_trouble();
}

static void detach_with_failing_release(void) {
    leak_every_kind();
    detach_in_trouble();
}

static void print_plan(void) {
    session first = leak_every_kind(), second = open_session();
    char name[] = "uploads";
    label(first.queue, name);
    strcpy(name, "changed");
    label(second.context, "second context");
    label(second.queue, "removed");
    label(second.queue, NULL);

    clGetTeardownPlanOCLPROXY_fn get_plan = EXTENSION(clGetTeardownPlanOCLPROXY);
    size_t size;
    OK(get_plan(0, NULL, &size));
    char *plan = malloc(size);
    EXPECT(get_plan(size - 1, plan, NULL), CL_INVALID_VALUE);
    OK(get_plan(size, plan, NULL));
    EXPECT(strlen(plan) + 1, size);
    fputs(plan, stdout);
    free(plan);
    mark("planned");
}

static void label_limits(void) {
    clSetObjectLabelOCLPROXY_fn set_label = EXTENSION(clSetObjectLabelOCLPROXY);
    cl_mem buffer = int_buffer(open_session(), 0);
    char text[1026] = "";
    memset(text, 'x', 1024);
    OK(set_label(buffer, text));
    text[1024] = 'x';
    EXPECT(set_label(buffer, text), CL_INVALID_VALUE);
    OK(clReleaseMemObject(buffer));
    EXPECT(set_label(buffer, "dead"), CL_INVALID_VALUE);
    EXPECT(set_label(NULL, "nothing"), CL_INVALID_VALUE);
    EXPECT(set_label(text, "not a handle"), CL_INVALID_VALUE);
}

MAIN(CASE(exit_with_every_kind), CASE(detach_every_kind), CASE(leak_and_return), CASE(exit_sharing_with_gl),
     CASE(exit_with_unfinished_read), CASE(detach_with_callbacks), CASE(exit_with_callbacks),
     CASE(use_old_handles_after_attaching_again), CASE(detach_one_of_two), CASE(detach_with_unset_user_event),
     CASE(detach_with_released_user_event), CASE(detach_from_callback), CASE(detach_stuck_and_healthy_contexts),
     CASE(detach_with_failing_release), CASE(print_plan), CASE(label_limits))
