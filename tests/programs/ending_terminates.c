/* Processes that end with no clean-up, on the test driver. Each runs as a child, whose wait status is printed, because
 * `oclproxy run` cannot pass on whether its program dumped core. */
#include "ending.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

static session s;
static cl_mem buffer;
static bool proxied;
static int *volatile nowhere;

static void release_buffer(void) { OK(clReleaseMemObject(buffer)); }

/* Without the proxy, the driver has gone by now and would abort. */
static void release_context(void) {
    if (proxied) OK(clReleaseContext(s.context));
}

static void start(void) {
    atexit(release_context);
    at_quick_exit(release_buffer);
    s = open_session();
    buffer = int_buffer(s, 0);
    proxied = EXTENSION(clDetachOCLPROXY);
    atexit(release_buffer);
    puts("stdio");
}

static void send(int number) {
    signal(number, SIG_DFL);
    start();
    kill(getpid(), number);
    for (;;) pause();
}

static void sigterm(void) { send(SIGTERM); }
static void sigint(void) { send(SIGINT); }
static void sigquit(void) { send(SIGQUIT); }
static void sigkill(void) { send(SIGKILL); }
static void sigpipe(void) { send(SIGPIPE); }
static void sigbus(void) { send(SIGBUS); }
static void sigfpe(void) { send(SIGFPE); }
static void sigsegv(void) { send(SIGSEGV); }

static void *fault(void *unused) {
    *nowhere = 1;
    return unused;
}

static void segfault(void) { start(), fault(NULL); }
static void segfault_on_other_thread(void) { start(), join(spawn(fault, NULL)); }

static void segfault_in_driver(void) {
    start();
    void *unwritable = mmap(NULL, 4, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, 4, unwritable, 0, NULL, NULL);
}

static int descend(volatile char *above) {
    volatile char frame[1024] = {*above};
    return nowhere ? 0 : descend(frame) + *frame;
}

static void stack_overflow(void) { start(), descend(&(char){0}); }
static void aborts(void) { start(), abort(); }
static void exits_at_once(void) { start(), _exit(OWN_STATUS); }
static void exits_quickly(void) { start(), quick_exit(OWN_STATUS); }

static void exit_with_own_status(void) { exit(OWN_STATUS); }
static void fault_now(void) { fault(NULL); }

static void CL_CALLBACK run_ending(cl_event event, cl_int status, void *ending) {
    (void)event, (void)status;
    ((void (*)(void))ending)();
}

/* The driver's script decides which thread runs the callback. */
static void end_in_callback(void (*ending)(void)) {
    start();
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    OK(clSetEventCallback(marker(s, gate), CL_COMPLETE, run_ending, ending));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (;;) pause();
}

static void exit_in_callback(void) { end_in_callback(exit_with_own_status); }
static void segfault_in_callback(void) { end_in_callback(fault_now); }

static void exit_on_signal(int number) {
    (void)number;
    exit_with_own_status();
}

static pthread_t caller;

static void *interrupt(void *stall) {
    await_record(stall);
    OK(pthread_kill(caller, SIGUSR1));
    return NULL;
}

static void exit_when_stalled(char *stall) {
    signal(SIGUSR1, exit_on_signal);
    start();
    caller = pthread_self();
    spawn(interrupt, stall);
}

static void exit_in_stalled_finish(void) {
    exit_when_stalled("stalled clFinish");
    clFinish(s.queue);
}

/* Unlike clFinish, a build passes through the core. */
static void exit_in_stalled_build(void) {
    exit_when_stalled("stalled clBuildProgram");
    build_program(s, INCREMENT_SOURCE, NULL);
}

static const test_case endings[] = {
    CASE(sigterm), CASE(sigint), CASE(sigquit), CASE(sigkill), CASE(sigpipe), CASE(sigbus), CASE(sigfpe), CASE(sigsegv),
    CASE(segfault), CASE(segfault_on_other_thread), CASE(segfault_in_driver), CASE(segfault_in_callback),
    CASE(stack_overflow), CASE(aborts), CASE(exits_at_once), CASE(exits_quickly), CASE(exit_in_callback),
    CASE(exit_in_stalled_finish), CASE(exit_in_stalled_build),
};

static char **arguments;

/* A dump that passes the limit does not count as one, so the proxy must not make it huge. */
static void run_with_core_dumps(void) {
    const rlim_t most = 256 << 20;
    struct rlimit limit;
    OK(getrlimit(RLIMIT_CORE, &limit));
    limit.rlim_cur = limit.rlim_max < most ? limit.rlim_max : most;
    OK(setrlimit(RLIMIT_CORE, &limit));
    exit(run_cases(endings, COUNT(endings), 2, arguments));
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    arguments = argv;
    int status = in_child(run_with_core_dumps);
    if (WIFEXITED(status)) printf("status %d\n", WEXITSTATUS(status));
    else printf("SIG%s, core dump: %d\n", sigabbrev_np(WTERMSIG(status)), !!WCOREDUMP(status));
}
