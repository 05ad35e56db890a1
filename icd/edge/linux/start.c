// Loading the core, at first and again in a forked child.
#include "../edge.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// Go and the handles reserve 3.5 GiB of address space, and Go kills a process that cannot spare it.
static const rlim_t LEAST_ADDRESS_SPACE = (rlim_t)16 << 30;
// The handles and a forked child's core lie in files in memory, which count as files.
static const rlim_t LEAST_FILE_SIZE = 64 << 20;

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static char core_path[PATH_MAX + 32], failure[PATH_MAX + 256];
static int running, generation;

static void forget_core(void) {
    starting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    running = 0;
    self.caller = NULL;
    edge.gate = GATE_FORKED;
    struct sockaddr_un name = {0}; // the host may have closed the socket, and reused its number
    if (edge.inspect_socket && !getsockname(edge.inspect_socket - 1, (struct sockaddr *)&name, &(socklen_t){sizeof name}) &&
        name.sun_family == AF_UNIX && !memcmp(name.sun_path, "\0oclproxy.", 10))
        close(edge.inspect_socket - 1);
    edge.inspect_socket = 0;
}

static void prepare(void) {
    Dl_info library;
    void *frame;
    if (dladdr(&edge, &library) && realpath(library.dli_fname, core_path))
        strcpy(strrchr(core_path, '/'), "/liboclproxy-core.so");
    prepare_edge();
    prepare_threads();
    prepare_ending();
    pthread_atfork(NULL, NULL, forget_core);
    backtrace(&frame, 1); // its first use loads a library, which is safer now than in a callback
}

// The parent's Go runtime has no threads in a child, so the child loads a copy under a name that is new to the linker.
static void *open_copy(void) {
    char slashes[128] = {0}, name[sizeof slashes + 32];
    int original = open(core_path, O_RDONLY | O_CLOEXEC), copy = memfd_create("oclproxy-core", MFD_CLOEXEC);
    while (sendfile(copy, original, NULL, INT_MAX) > 0) {}
    memset(slashes, '/', generation % (sizeof slashes - 1) + 1);
    snprintf(name, sizeof name, "/proc/self/fd%s%d", slashes, copy);
    void *core = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    close(original), close(copy);
    return core;
}

// Runs the core's constructors, which icd/tame hid from the linker. Go reads its environment and the auxiliary vector
// from behind the arguments. It must not take SIGURG from a Go host, shrink the stacks that signals can land on, or
// keep its cgroup's files open.
static void start_go(struct link_map *core) {
    static word arguments[16];
    word wanted[] = {(word)"oclproxy", 0, (word)"GOGC=25",
                     (word)"GODEBUG=asyncpreemptoff=1,gcshrinkstackoff=1,containermaxprocs=0,updatemaxprocs=0", 0,
                     AT_PAGESZ, getauxval(AT_PAGESZ), AT_HWCAP, getauxval(AT_HWCAP), AT_SYSINFO_EHDR, getauxval(AT_SYSINFO_EHDR)};
    memcpy(arguments, wanted, sizeof wanted);
    word start = 0, size = 0;
    for (ElfW(Dyn) *entry = core->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == HIDDEN_CONSTRUCTORS) start = core->l_addr + entry->d_un.d_ptr;
        if (entry->d_tag == DT_INIT_ARRAYSZ) size = entry->d_un.d_val;
    }
    for (word at = start; start && at < start + size; at += sizeof at) (*(void (**)(int, word *, word *))at)(1, arguments, arguments + 2);
}

// Go's threads inherit a full mask, so they take none of the host's signals. Of the handlers that Go installs only
// SIGSEGV's stays: it turns a nil pointer in the core into a failed call, and passes on every other fault.
static void load(void) {
    struct sigaction before[NSIG] = {0}, after;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    for (int s = 1; s < NSIG; s++) sigaction(s, NULL, &before[s]);

    void *core = generation ? open_copy() : dlopen(core_path, RTLD_NOW | RTLD_LOCAL);
    struct call call = {.stage = STAGE_START, .args = (word[]){(word)&edge}};
    if (!core || !(core_entry = (void (*)(struct call *))dlsym(core, "oclproxy_core"))) {
        snprintf(failure, sizeof failure, "%s", dlerror());
    } else {
        start_go(core);
        enter_quietly(&call);
        if (call.result) snprintf(failure, sizeof failure, "%s", (char *)call.result);
    }

    for (int s = 1; s < NSIG; s++)
        if (s != SIGSEGV && !sigaction(s, NULL, &after) &&
            (after.sa_handler != before[s].sa_handler || after.sa_flags != before[s].sa_flags))
            sigaction(s, &before[s], NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

int core_is_running(void) { return LOAD(running); }

const char *start_core(void) {
    struct rlimit limit;
    if (core_is_running()) return NULL;
    pthread_mutex_lock(&starting);
    if (!running && !*failure) {
        if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur < LEAST_ADDRESS_SPACE) {
            strcpy(failure, "the address-space limit (ulimit -v) is below 16 GiB");
        } else if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < LEAST_FILE_SIZE) {
            strcpy(failure, "the file-size limit (ulimit -f) is below 64 MiB");
        } else {
            if (!generation) prepare();
            load();
            generation++;
        }
        STORE(running, !*failure);
    }
    pthread_mutex_unlock(&starting);
    return *failure ? failure : NULL;
}
