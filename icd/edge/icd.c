// What the OpenCL loader looks for, and the vendors' own platforms for when the proxy steps aside.
#include "edge.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *(*look_up_fn)(const char *name);
typedef int32_t (*list_fn)(uint32_t room, word *platforms, uint32_t *count);

// By this symbol the core knows a proxy when it meets one among the vendors.
EXPORTED const char oclproxy_edge = 1;

static pthread_once_t deciding = PTHREAD_ONCE_INIT;
static int stepped_aside;
static uint32_t bare_count;
static word bare_platforms[MAX_RUNTIMES];
static look_up_fn bare_look_ups[MAX_RUNTIMES];

static void add_bare_vendor(const char *path) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library || dlsym(library, "oclproxy_edge")) return;
    look_up_fn look_up = (look_up_fn)dlsym(library, "clGetExtensionFunctionAddress");
    list_fn list = look_up ? (list_fn)look_up("clIcdGetPlatformIDsKHR") : NULL;
    uint32_t count = 0;
    if (!list || list(0, NULL, &count) || count > MAX_RUNTIMES - bare_count) return;
    if (list(count, bare_platforms + bare_count, NULL)) return;
    while (count--) bare_look_ups[bare_count++] = look_up;
}

static void step_aside(const char *libraries) {
    char *list = strdup(libraries), *rest = list;
    for (char *path; (path = strsep(&rest, ":"));)
        if (*path) add_bare_vendor(path);
    free(list);
    stepped_aside = 1;
}

static word first_site;

// Lets `oclproxy run` know that the program has reached the proxy. It may have stopped listening.
static void tell_run(void) {
    const char *path = secure_getenv("OCL_PROXY_RUN_MARKER");
    int marker = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (marker >= 0) dprintf(marker, "."), close(marker);
}

// Standard error may be a closed pipe, whose signal is not the host's to take.
static void warn(const char *failure) {
    sigset_t pipe, mask;
    sigemptyset(&pipe), sigaddset(&pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe, &mask);
    if (dprintf(STDERR_FILENO, "oclproxy: this program runs unprotected: %s\n", failure) < 0 && errno == EPIPE)
        sigtimedwait(&pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

const char *start_or_warn(void) {
    tell_run();
    const char *failure = start_core();
    if (failure) warn(failure);
    return failure;
}

// `oclproxy install` leaves a list of the vendors in the folder that the loader reads.
static const char *installed_libraries(void) {
    static char list[1 << 14];
    char path[PATH_MAX + 64], beside_loader[PATH_MAX] = "";
    Dl_info loader;
    const char *slash = dladdr((void *)first_site, &loader) ? strrchr(loader.dli_fname, '/') : NULL;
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

static void decide(void) {
    if (start_or_warn()) {
        const char *libraries = secure_getenv("OCL_PROXY_RUN_LIBRARIES");
        step_aside(libraries ? libraries : installed_libraries());
        return;
    }
    const char *libraries = (const char *)through_core(STAGE_VENDORS, 0, NULL, first_site);
    if (libraries) step_aside(libraries);
}

static int32_t list_platforms(uint32_t room, word *platforms, uint32_t *count) {
    __atomic_store_n(&first_site, SITE, __ATOMIC_RELAXED);
    pthread_once(&deciding, decide);
    if (!stepped_aside) return through_core(STAGE_BEFORE, GET_PLATFORM_IDS, (word[]){room, (word)platforms, (word)count}, SITE);
    if (count) *count = bare_count;
    if (platforms) memcpy(platforms, bare_platforms, sizeof(word) * (room < bare_count ? room : bare_count));
    return bare_count ? 0 : PLATFORM_NOT_FOUND;
}

// The platform may be the proxy's or a vendor's.
static word platform_info(word **platform, word name, word room, word value, word size) {
    return ((word (*)(word **, word, word, word, word))(*platform)[GET_PLATFORM_INFO])(platform, name, room, value, size);
}

// A loader asks for these two only about a platform that is tagged as ICD 2.0, which the proxy's own are not.
static word ask_bare_vendor(const char *name, word platform, word argument) {
    for (uint32_t i = 0; i < bare_count; i++)
        if (bare_platforms[i] == platform) return ((word (*)(word, word))bare_look_ups[i](name))(platform, argument);
    return 0;
}

static word bare_function(word platform, word name) {
    return ask_bare_vendor("clIcdGetFunctionAddressForPlatformKHR", platform, name);
}

static word bare_dispatch_data(word platform, word data) {
    return ask_bare_vendor("clIcdSetPlatformDispatchDataKHR", platform, data);
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
    if (!name) return NULL;
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return list_platforms;
    if (!strcmp(name, "clGetPlatformInfo")) return platform_info;
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR")) return bare_function;
    if (!strcmp(name, "clIcdSetPlatformDispatchDataKHR")) return bare_dispatch_data;
    void *found = NULL;
    for (uint32_t i = 0; i < bare_count && !found; i++) found = bare_look_ups[i](name);
    if (stepped_aside || !edge.registry) return found;
    return (void *)through_core(STAGE_BEFORE, GET_EXTENSION_FUNCTION_ADDRESS, (word[]){(word)name}, SITE);
}
