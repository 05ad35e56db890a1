// What the shared part of the edge needs of Windows. There the edge is linked into the core, which is never unloaded.
#pragma once
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define EXPORTED __declspec(dllexport)
#define LIST_SEPARATOR ";"
#define ONCE(function) ({ static INIT_ONCE done; InitOnceExecuteOnce(&done, call_parameter, function, NULL); })
#define self (*this_thread())

struct thread *this_thread(void);

static inline BOOL CALLBACK call_parameter(INIT_ONCE *once, void *function, void **result) {
    (void)once, (void)result;
    ((void (*)(void))function)();
    return TRUE;
}

static inline void *open_library(const char *path) { return LoadLibraryA(path); }
static inline void *find_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }
static inline word capture_stack(word *frames) { return RtlCaptureStackBackTrace(0, MAX_FRAMES, (void **)frames, NULL); }

// At termination every other thread has been killed, Go's among them. This is true from before the first DllMain hears
// of it, so the order in which DLLs detach does not matter.
NTSYSAPI BOOLEAN NTAPI RtlDllShutdownInProgress(void);
static inline int core_is_gone(void) { return RtlDllShutdownInProgress(); }

// estate.c
void leave_estate(void);
void note_late_count(int change, word object);

// What the core's DLL exports to the front.
struct doors {
    const char *(*start)(void);
    void *(*look_up)(const char *name);
    word *(*wrap_layer)(uint32_t count, word *below, word site);
    void (*unload)(void);
};
