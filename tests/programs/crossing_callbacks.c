/* Handles that the runtime passes to the program's own functions. The proxy must not change the output. */
#include "transcript.h"

static void CL_CALLBACK on_program(cl_program program, void *seen) { sight(seen, program, 0); }

static void build_callback(void) {
    session s = open_named_session();
    const char *sources[] = {INCREMENT_SOURCE, "kernel void unfinished("};
    for (size_t i = 0; i < COUNT(sources); i++) {
        NAMED(program, CREATE(clCreateProgramWithSource, s.context, 1, &sources[i], NULL));
        sighting built = {0};
        SHOW(clBuildProgram(program, 1, &s.device, NULL, on_program, &built));
        SHOW_SIGHTING(built);
        SHOW(QUERY(cl_build_status, clGetProgramBuildInfo, program, s.device, CL_PROGRAM_BUILD_STATUS));
        OK(clReleaseProgram(program));
    }
    close_session(s);
}

static cl_program compile(session s, const char *source) {
    const char *header_name = "step.h", *header_source = "int step_size(void);\n";
    cl_program header = CREATE(clCreateProgramWithSource, s.context, 1, &header_source, NULL);
    NAMED(unit, CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL));
    sighting compiled = {0};
    OK(clCompileProgram(unit, 1, &s.device, "", 1, &header, &header_name, on_program, &compiled));
    SHOW_SIGHTING(compiled);
    OK(clReleaseProgram(header));
    return unit;
}

#define STEPPER_SOURCE "#include \"step.h\"\nkernel void stepper(global int *counter) { *counter += step_size(); }"

static void compile_and_link(void) {
    session s = open_named_session();
    /* rusticl cannot link a unit that has kernels to one that has none. */
    const cl_program units[] = {compile(s, STEPPER_SOURCE), compile(s, INCREMENT_SOURCE "int step_size(void) { return 4; }")};
    sighting linked = {0};
    NAMED(whole, CREATE(clLinkProgram, s.context, 1, &s.device, "", COUNT(units), units, on_program, &linked));
    SHOW_SIGHTING(linked);
    ASK(clGetProgramInfo, whole, CL_PROGRAM_CONTEXT);
    cl_kernel kernel = CREATE(clCreateKernel, whole, "stepper");
    cl_mem counter = int_buffer(s, 1);
    OK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    OK(LAUNCH(s.queue, kernel, NULL));
    EXPECT(read_int(s, counter), 5);
    close_session(s);
}

/* A failed link may still return a program, which holds the log. */
static void failed_link(void) {
    session s = open_named_session();
    const cl_program unit = compile(s, STEPPER_SOURCE);
    cl_int status;
    NAMED(broken, clLinkProgram(s.context, 1, &s.device, "", 1, &unit, NULL, NULL, &status));
    SHOW(status);
    SHOW_HANDLE(broken);
    if (broken) {
        ASK(clGetProgramInfo, broken, CL_PROGRAM_CONTEXT);
        SHOW(clReleaseProgram(broken));
    }
    close_session(s);
}

typedef struct {
    cl_int addend;
    void *from, *to;
} native_arguments;

static void CL_CALLBACK native_add(void *block) {
    native_arguments *arguments = block;
    *(cl_int *)arguments->to = *(cl_int *)arguments->from + arguments->addend;
}

static void native_kernel(void) {
    session s = open_named_session();
    NEEDS(device_number(s, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL);
    NAMED(from, int_buffer(s, 30));
    NAMED(to, int_buffer(s, 0));
    native_arguments arguments = {12, from, to};
    const cl_mem buffers[] = {from, to};
    const void *places[] = {&arguments.from, &arguments.to};
    OK(clEnqueueNativeKernel(s.queue, native_add, &arguments, sizeof arguments, 2, buffers, places, 0, NULL, NULL));
    EXPECT(read_int(s, to), 42);
    SHOW_HANDLE(buffers[1]);
    close_session(s);
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *seen) { sight(seen, event, status); }

static void CL_CALLBACK on_event_ask_type(cl_event event, cl_int status, void *seen) {
    OK(status);
    sight(seen, event, QUERY(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE));
}

static void event_callbacks(void) {
    session s = open_named_session();
    NAMED(gate, CREATE(clCreateUserEvent, s.context));
    sighting opened = {0}, passed = {0};
    cl_event marker;
    OK(clSetEventCallback(gate, CL_COMPLETE, on_event_ask_type, &opened));
    OK(clEnqueueMarkerWithWaitList(s.queue, 1, &gate, &marker));
    remember(marker, "marker");
    OK(clSetEventCallback(marker, CL_COMPLETE, on_event, &passed));
    SHOW(clSetEventCallback(marker, CL_COMPLETE, NULL, NULL));
    /* The callback must fire all the same. */
    OK(clReleaseEvent(marker));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(s.queue));
    SHOW_SIGHTING(opened);
    SHOW_SIGHTING(passed);
    OK(clReleaseEvent(gate));
    close_session(s);
}

static atomic_long destructions;

static void CL_CALLBACK on_buffer_destroyed(cl_mem buffer, void *seen) { sight(seen, buffer, ++destructions); }
static void CL_CALLBACK on_context_destroyed(cl_context context, void *seen) { sight(seen, context, ++destructions); }

static void buffer_destructors(void) {
    session s = open_named_session();
    NAMED(buffer, int_buffer(s, 0));
    sighting older = {0}, newer = {0};
    OK(clSetMemObjectDestructorCallback(buffer, on_buffer_destroyed, &older));
    OK(clSetMemObjectDestructorCallback(buffer, on_buffer_destroyed, &newer));
    OK(clReleaseMemObject(buffer));
    SHOW_SIGHTING(older);
    SHOW_SIGHTING(newer);
    close_session(s);
}

static void context_destructor(void) {
    session s = open_named_session();
    NEEDS(speaks_opencl_3(s));
    NAMED(brief, CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL));
    cl_mem child = CREATE(clCreateBuffer, brief, CL_MEM_READ_WRITE, 4, NULL);
    sighting destroyed = {0};
    OK(clSetContextDestructorCallback(brief, on_context_destroyed, &destroyed));
    OK(clReleaseContext(brief));
    SHOW(destructions);
    OK(clReleaseMemObject(child));
    SHOW_SIGHTING(destroyed);
    close_session(s);
}

static void CL_CALLBACK on_svm_free(cl_command_queue queue, cl_uint count, void *pointers[], void *seen) {
    cl_context context = QUERY(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    for (cl_uint i = 0; i < count; i++) clSVMFree(context, pointers[i]);
    sight(seen, queue, count);
}

static void shared_virtual_memory(void) {
    session s = open_named_session();
    NEEDS(speaks_opencl_3(s) && device_number(s, CL_DEVICE_SVM_CAPABILITIES));
    void *counters[3];
    for (size_t i = 0; i < COUNT(counters); i++) CHECK(counters[i] = clSVMAlloc(s.context, CL_MEM_READ_WRITE, 128, 0));
    const cl_int start = 6;
    cl_kernel kernel = build_kernel(s, INCREMENT_SOURCE, "increment");
    OK(clEnqueueSVMMemFill(s.queue, counters[0], &start, sizeof start, sizeof start, 0, NULL, NULL));
    OK(clSetKernelArgSVMPointer(kernel, 0, counters[0]));
    OK(LAUNCH(s.queue, kernel, NULL));
    OK(clEnqueueSVMMap(s.queue, CL_TRUE, CL_MAP_READ, counters[0], sizeof start, 0, NULL, NULL));
    EXPECT(*(cl_int *)counters[0], 7);
    OK(clEnqueueSVMUnmap(s.queue, counters[0], 0, NULL, NULL));

    sighting freed = {0};
    OK(clEnqueueSVMFree(s.queue, 1, &counters[0], on_svm_free, &freed, 0, NULL, NULL));
    OK(clEnqueueSVMFree(s.queue, 1, &counters[1], NULL, NULL, 0, NULL, NULL));
    OK(clFinish(s.queue));
    SHOW_SIGHTING(freed);
    clSVMFree(s.context, counters[2]);
    clSVMFree(s.context, NULL);
    OK(clReleaseKernel(kernel));
    close_session(s);
}

MAIN(CASE(build_callback), CASE(compile_and_link), CASE(failed_link), CASE(native_kernel), CASE(event_callbacks),
     CASE(buffer_destructors), CASE(context_destructor), CASE(shared_virtual_memory))
