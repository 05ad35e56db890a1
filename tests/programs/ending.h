/* What the programs that end, unload or fork share. Include it first. */
#ifndef ENDING_H
#define ENDING_H

#include "scripted.h"

#include <dlfcn.h>
#include <time.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

enum { OWN_STATUS = 7, LARGEST_GROUP = 8 };

/* Standard output is a pipe, so only exit flushes the line. */
static inline void leave(void) {
    puts("stdio");
    exit(OWN_STATUS);
}

static inline pthread_t spawn(void *(*run)(void *), void *argument) {
    pthread_t thread;
    OK(pthread_create(&thread, NULL, run, argument));
    return thread;
}

static inline void join(pthread_t thread) { OK(pthread_join(thread, NULL)); }

/* Varies where a race is met from one run to the next. */
static inline void dawdle(unsigned most_ms) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    usleep(now.tv_nsec % (most_ms * 1000));
}

#ifndef _WIN32
static inline long resident_kib(void) {
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(fscanf(file, "%ld %ld", &size, &resident), 2);
    fclose(file);
    return resident * (sysconf(_SC_PAGESIZE) / 1024);
}

/* Runs a function in a child, which then exits with 0, and gives the child's wait status. */
static inline int in_child(void (*run)(void)) {
    fflush(NULL);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        run();
        exit(0);
    }
    int status;
    EXPECT(waitpid(child, &status, 0), child);
    return status;
}
#endif

static inline void call_by_name(void *library, const char *name) {
    void (*function)(void) = (void (*)(void))dlsym(library, name);
    CHECK(function);
    function();
}

/* Counts work-items on a real runtime. */
typedef struct {
    session s;
    cl_mem counter;
    cl_kernel kernel;
    cl_int launched;
} tally;

/* PoCL compiles a kernel again for each new group size, on one of its workers. */
static inline void launch_group(tally *t, size_t size) {
    OK(clEnqueueNDRangeKernel(t->s.queue, t->kernel, 1, NULL, &size, &size, 0, NULL, NULL));
    t->launched += size;
}

static inline void check_tally(tally *t) { EXPECT(read_int(t->s, t->counter), t->launched); }

static inline tally build_tally(void) {
    tally t;
    t.s = open_session();
    t.counter = int_buffer(t.s, t.launched = 0);
    t.kernel = build_kernel(t.s, "kernel void count(global int *counter) { atomic_inc(counter); }", "count");
    OK(clSetKernelArg(t.kernel, 0, sizeof t.counter, &t.counter));
    return t;
}

static inline tally start_tally(void) {
    tally t = build_tally();
    launch_group(&t, 1);
    check_tally(&t);
    return t;
}

static inline void leave_compiling(tally *t) {
    for (size_t size = 1; size <= 3; size++) launch_group(t, size);
    OK(clFlush(t->s.queue));
}

static inline void release_tally(tally *t) {
    OK(clReleaseKernel(t->kernel));
    OK(clReleaseMemObject(t->counter));
    close_session(t->s);
}

static inline void save_binary(cl_kernel kernel) {
    cl_program program = QUERY(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    CHECK(size > 0);
    unsigned char *binary = (unsigned char *)malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    free(binary);
}

/* All that needs a whole runtime, its compiler included. */
static inline void finish_tally(tally *t) {
    launch_group(t, LARGEST_GROUP);
    check_tally(t);
    save_binary(t->kernel);
    release_tally(t);
    puts("finished");
}

#endif
