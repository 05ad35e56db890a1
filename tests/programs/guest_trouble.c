/* Hosts in which the proxy cannot log, start or trust itself, on the test driver. */
#include "ending.h"

#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

static bool is_protected(void) { return EXTENSION(clDetachOCLPROXY); }

/* Gives the proxy something to log, if it is there. */
static void work(void) {
    session s = open_session();
    exercise(s);
    cl_mem buffer = int_buffer(s, 0);
    OK(clReleaseMemObject(buffer));
    if (is_protected()) EXPECT(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    puts(is_protected() ? "protected" : "unprotected");
    leave();
}

static void work_with_standard_error(int file) {
    EXPECT(dup2(file, STDERR_FILENO), STDERR_FILENO);
    work();
}

static void closed_pipe(void) {
    int ends[2];
    OK(pipe(ends));
    close(ends[0]);
    work_with_standard_error(ends[1]);
}

static void closed_pipe_with_sigpipe_ignored(void) { signal(SIGPIPE, SIG_IGN), closed_pipe(); }
static void closed_pipe_with_sigpipe_handled(void) { signal(SIGPIPE, _exit), closed_pipe(); }
static void full_device(void) { work_with_standard_error(open("/dev/full", O_WRONLY)); }

/* A limit on file sizes fails writes as a full disk does, and raises SIGXFSZ too. */
static void full_disk(void) {
    first_platform();
    OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}));
    work();
}

static void traps_inexact_results(void) {
    session s = open_session();
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INEXACT);
    for (int i = 0; i < 100000; i++) EXPECT(QUERY(cl_context, clGetMemObjectInfo, int_buffer(s, 0), CL_MEM_CONTEXT), s.context);
    EXPECT(fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT(fedisableexcept(FE_INEXACT), FE_INEXACT);
}

static void carry_on_after(cl_int (*provoke)(session, const void *), const void *unreadable) {
    session s = open_session();
    CHECK(provoke(s, unreadable) != CL_SUCCESS);
    exercise(s);
    mark("leaving");
    puts("protected");
    leave();
}

static cl_int set_label(session s, const void *text) { return EXTENSION(clSetObjectLabelOCLPROXY)(s.queue, text); }

/* The OpenCL loader reads a context's properties itself, but not a buffer's. */
static cl_int create_buffer(session s, const void *properties) {
    cl_int status = CL_SUCCESS;
    EXPECT(clCreateBufferWithProperties(s.context, properties, 0, 4, NULL, &status), NULL);
    return status;
}

/* Go treats a fault in the first page as a nil pointer, and others as worse. */
#define FIRST_PAGE ((void *)8)
#define GUARD_PAGE mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)

static void label_in_first_page(void) { carry_on_after(set_label, FIRST_PAGE); }
static void label_in_guard_page(void) { carry_on_after(set_label, GUARD_PAGE); }
static void properties_in_first_page(void) { carry_on_after(create_buffer, FIRST_PAGE); }
static void properties_in_guard_page(void) { carry_on_after(create_buffer, GUARD_PAGE); }

MAIN(CASE(work), CASE(traps_inexact_results), CASE(closed_pipe), CASE(closed_pipe_with_sigpipe_ignored),
     CASE(closed_pipe_with_sigpipe_handled), CASE(full_device), CASE(full_disk), CASE(label_in_first_page),
     CASE(label_in_guard_page), CASE(properties_in_first_page), CASE(properties_in_guard_page))
