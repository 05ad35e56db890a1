// What the shared part of the edge needs of Linux.
#pragma once
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>

#define EXPORTED __attribute__((visibility("default")))
#define LIST_SEPARATOR ":"
#define ONCE(function) ({ static pthread_once_t done = PTHREAD_ONCE_INIT; pthread_once(&done, function); })

extern __thread struct thread self __attribute__((tls_model("initial-exec"), visibility("hidden")));
extern struct edge edge __attribute__((visibility("hidden")));

static inline void *open_library(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_LOCAL); }
static inline void *find_symbol(void *library, const char *name) { return dlsym(library, name); }
static inline word capture_stack(word *frames) { return backtrace((void **)frames, MAX_FRAMES); }

// The core can be entered until the process is gone.
static inline int core_is_gone(void) { return 0; }
static inline void note_late_count(int change, word object) { (void)change, (void)object; }

// thread.c
void enter_quietly(struct call *call);
void prepare_threads(void);

// ending.c
void prepare_ending(void);
void listen_for_exit(void);
