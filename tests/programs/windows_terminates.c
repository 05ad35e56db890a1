/* Ends while a DLL owns objects. DLLs detach newest first, so the order of loading chooses who is left by then.
 * Usage: windows_terminates ORDER idle|busy STATUS OWNER.dll FIRST.dll */
#include "ending.h"

static void *open_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    return library;
}

int main(int argc, char **argv) {
    EXPECT(argc, 6);
    const char *order = argv[1];
    CHECK(!dlopen("OpenCL.dll", RTLD_NOLOAD));
    void *first = strcmp(order, "after_loader") ? NULL : open_library(argv[5]);
    if (!strcmp(order, "before_driver")) {
        __typeof__(clGetPlatformIDs) *list = dlsym(open_library("OpenCL.dll"), "clGetPlatformIDs");
        OK(list(0, NULL, &(cl_uint){0}));
    }
    void *owner = open_library(argv[4]);
    call_by_name(owner, "acquire");
    if (first) {
        call_by_name(owner, "delegate");
        *(void **)dlsym(first, "at_detach") = dlsym(owner, "give_back");
    }
    if (!strcmp(argv[2], "busy")) call_by_name(owner, "start_workers");
    puts("stdio");
    return atoi(argv[3]);
}
