/* A host with its own ways of handling faults, which loading the proxy must not change. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "ending.h"

enum { OWN_EXCEPTION = 0x20001234 };

static void work(void) {
    session s = open_session();
    exercise(s);
    close_session(s);
}

static LONG WINAPI last_words(EXCEPTION_POINTERS *exception) {
    printf("filter %lx\n", exception->ExceptionRecord->ExceptionCode);
    fflush(stdout);
    kill_self(OWN_STATUS);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void keeps_its_settings(void) {
    SetErrorMode(SEM_NOALIGNMENTFAULTEXCEPT);
    SetUnhandledExceptionFilter(last_words);
    work();
    EXPECT(GetErrorMode(), SEM_NOALIGNMENTFAULTEXCEPT);
    EXPECT(SetUnhandledExceptionFilter(NULL), last_words);
}

static volatile char *guarded;
static volatile int handled;

static LONG WINAPI repair(EXCEPTION_POINTERS *exception) {
    DWORD code = exception->ExceptionRecord->ExceptionCode, old;
    if (code == EXCEPTION_ACCESS_VIOLATION) CHECK(VirtualProtect((void *)guarded, 1, PAGE_READWRITE, &old));
    else if (code != OWN_EXCEPTION) return EXCEPTION_CONTINUE_SEARCH;
    handled++;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void fault_twice(void) {
    guarded = VirtualAlloc(NULL, 1, MEM_COMMIT | MEM_RESERVE, PAGE_NOACCESS);
    *guarded = 1;
    RaiseException(OWN_EXCEPTION, 0, 0, NULL);
}

static void CL_CALLBACK fault_in_callback(cl_mem buffer, void *unused) { (void)buffer, (void)unused, fault_twice(); }

static void vectored_handler(void) {
    AddVectoredExceptionHandler(FALSE, repair);
    session s = open_session();
    fault_twice();
    cl_mem buffer = int_buffer(s, 0);
    OK(clSetMemObjectDestructorCallback(buffer, fault_in_callback, NULL));
    OK(clReleaseMemObject(buffer));
    close_session(s);
    EXPECT(handled, 4);
}

/* This compiler has no __try, but IsBadReadPtr is one around a read. */
static void frame_handler(void) {
    work();
    CHECK(IsBadReadPtr(VirtualAlloc(NULL, 1, MEM_RESERVE, PAGE_NOACCESS), 1));
    work();
}

static void unhandled_fault(void) {
    SetUnhandledExceptionFilter(last_words);
    work();
    *guarded = 1;
}

static void print_memory_limit(void) {
    work();
    char limit[16] = "";
    GetEnvironmentVariableA("GOMEMLIMIT", limit, sizeof limit);
    puts(limit);
}

static void leak_and_crash(void) {
    int_buffer(open_session(), 0);
    *guarded = 1;
}

static void leak_and_terminate(void) {
    int_buffer(open_session(), 0);
    kill_self(0);
}

static void leak_and_exit_process(void) {
    int_buffer(open_session(), 0);
    ExitProcess(0);
}

/* Prints each platform's name, and whether the proxy wraps it. */
static void print_platforms(void) {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    clGetPlatformIDs(COUNT(platforms), platforms, &count);
    for (cl_uint i = 0; i < count; i++) {
        session s = with_context(first_device(platforms[i]), NULL);
        exercise(s);
        close_session(s);
        char name[256];
        OK(clGetPlatformInfo(s.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
        printf("%s %s\n", name, clGetExtensionFunctionAddressForPlatform(s.platform, "clDetachOCLPROXY") ? "proxied" : "bare");
    }
}

MAIN(CASE(keeps_its_settings), CASE(vectored_handler), CASE(frame_handler), CASE(unhandled_fault), CASE(print_memory_limit),
     CASE(leak_and_crash), CASE(leak_and_terminate), CASE(leak_and_exit_process), CASE(print_platforms))
