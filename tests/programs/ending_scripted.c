/* Exits whose order only the test driver can show. */
#include "ending.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static session s;
static cl_mem buffer;

static void start(void) {
    s = open_session();
    buffer = int_buffer(s, 0);
    increment_kernel(s, buffer);
}

static void leak(void) {
    start();
    mark("leaving");
    leave();
}

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *text) {
    (void)event, (void)status;
    mark(text);
}

static void use_driver(void) {
    cl_event event = marker(s, NULL);
    OK(clSetEventCallback(event, CL_COMPLETE, on_complete, "called back"));
    exercise(s);
    mark("handler ended");
}

static void handler_uses_driver(void) {
    atexit(use_driver);
    leak();
}

static void *finish(void *unused) {
    OK(clFinish(s.queue));
    return unused;
}

static void thread_in_stalled_call(void) {
    start();
    spawn(finish, NULL);
    await_record("stalled clFinish");
    leave();
}

static void *read_line(void *stream) {
    char line[8];
    return fgets(line, sizeof line, stream) ? stream : NULL;
}

/* The reader keeps its stream's lock, for which fflush(NULL) would wait. */
static void thread_reading_a_stream(void) {
    int ends[2];
    OK(pipe(ends));
    FILE *stream = fdopen(ends[0], "r");
    spawn(read_line, stream);
    for (; ftrylockfile(stream) == 0; usleep(1000)) funlockfile(stream);
    leak();
}

/* As a sandbox might. The proxy searches for the exit list with this system call. */
static void forbid_reading_memory(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    OK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(steps), steps}));
}

static void release_late(void) {
    OK(clReleaseCommandQueue(s.queue));
    OK(clReleaseContext(s.context));
    mark("handler ended");
}

static void read_and_release(void) {
    EXPECT(read_int(s, buffer), 0);
    OK(clReleaseMemObject(buffer));
}

static void exit_list_hidden(void) {
    forbid_reading_memory();
    atexit(release_late);
    start();
    atexit(read_and_release);
    mark("leaving");
    leave();
}

static void mark_handler(void) { mark("handler ended"); }

static void release_twice_and_leak(void) {
    atexit(mark_handler);
    start();
    cl_mem spare = int_buffer(s, 0);
    OK(clReleaseMemObject(spare));
    EXPECT(clReleaseMemObject(spare), CL_INVALID_MEM_OBJECT);
    atexit(read_and_release);
    mark("leaving");
    leave();
}

/* Prints each platform's name, once it has proved to work and to be the vendor's own. */
static void use_bare_platforms(void) {
    cl_platform_id platforms[4];
    cl_uint count;
    OK(clGetPlatformIDs(COUNT(platforms), platforms, &count));
    for (cl_uint i = 0; i < count; i++) {
        char name[64];
        OK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        puts(name);
        CHECK(!clGetExtensionFunctionAddressForPlatform(platforms[i], "clDetachOCLPROXY"));
        /* The proxy hides a function that it does not know. */
        CHECK(clGetExtensionFunctionAddressForPlatform(platforms[i], "clUnheardOfTEST"));
        exercise(with_context(first_device(platforms[i]), NULL));
    }
}

MAIN(CASE(leak), CASE(handler_uses_driver), CASE(thread_in_stalled_call), CASE(thread_reading_a_stream),
     CASE(exit_list_hidden), CASE(release_twice_and_leak), CASE(use_bare_platforms))
