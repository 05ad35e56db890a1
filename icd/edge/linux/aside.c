// When the proxy has to step aside.
#include "../edge.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The file may be a closed pipe or at its size limit, whose signal is not the host's to take.
static void write_quietly(int file, const char *format, const char *text) {
    sigset_t raised, mask;
    sigemptyset(&raised), sigaddset(&raised, SIGPIPE), sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &mask);
    if (dprintf(file, format, text) < 0 && (errno == EPIPE || errno == EFBIG)) sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// Lets `oclproxy run` know that the program has reached the proxy. It may have stopped listening.
static void tell_run(void) {
    const char *path = secure_getenv("OCL_PROXY_RUN_MARKER");
    int marker = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (marker >= 0) write_quietly(marker, "%s", "."), close(marker);
}

const char *start_or_warn(void) {
    tell_run();
    const char *failure = start_core();
    if (failure) write_quietly(STDERR_FILENO, "oclproxy: this program runs unprotected: %s\n", failure);
    return failure;
}

// `oclproxy run` leaves a list of the vendors in a variable, and `install` in the folder that the loader reads.
const char *libraries_without_core(word site) {
    static char list[1 << 14];
    const char *from_run = secure_getenv("OCL_PROXY_RUN_LIBRARIES");
    if (from_run) return from_run;
    char path[PATH_MAX + 64], beside_loader[PATH_MAX] = "";
    Dl_info loader;
    const char *slash = dladdr((void *)site, &loader) ? strrchr(loader.dli_fname, '/') : NULL;
    if (slash) snprintf(beside_loader, sizeof beside_loader, "%.*s/../etc/OpenCL/vendors", (int)(slash - loader.dli_fname), loader.dli_fname);
    const char *folders[] = {secure_getenv("OCL_ICD_VENDORS"), secure_getenv("OPENCL_VENDOR_PATH"), beside_loader, "/etc/OpenCL/vendors"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders && !*list; i++) {
        snprintf(path, sizeof path, "%s/oclproxy.libraries", folders[i] ? folders[i] : "");
        FILE *file = fopen(path, "re");
        if (file && fgets(list, sizeof list, file)) list[strcspn(list, "\n")] = 0;
        if (file) fclose(file);
    }
    return list;
}

// It belongs to another copy of the proxy, and is wrapping the platforms.
int another_core_is_loaded(void) {
    void *core = edge.core ? NULL : dlopen("liboclproxy-core.so", RTLD_LAZY | RTLD_NOLOAD);
    if (core) dlclose(core);
    else dlerror();
    return core != NULL;
}
