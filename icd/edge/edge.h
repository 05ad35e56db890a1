// The edge is the library that the OpenCL loader opens. It swaps handles and calls vendors; the core decides.
#pragma once
#define _GNU_SOURCE
#include "layout_generated.h"

#pragma GCC visibility push(hidden)

#define EXPORTED __attribute__((visibility("default")))
#define SITE ((word)__builtin_return_address(0))
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

struct thread {
    struct caller *caller; // NULL until the thread has joined this process's core
    void *signal_stack;    // if it had none of its own
    uint8_t in_core;       // Go cannot be entered again, as by a signal handler
    uint8_t ending;        // its thread-local variables have been destroyed
};

// How to answer a call without the core.
struct refusal {
    uint8_t counts; // a retain, release or free, which succeeds
    uint8_t returns_status;
    int8_t errcode;
};

extern struct edge edge;
extern __thread struct thread self __attribute__((tls_model("initial-exec")));
extern word entries[MAX_FUNCTIONS];
extern const int dispatch_slots;
extern const struct refusal refusals[MAX_FUNCTIONS];

// core.c
word through_core(int stage, int function, word *args, word site);
word after_call(int function, word *args, word site, word result, word event);
void sweep(void);

// start.c
int core_is_running(void);
const char *start_core(void);

// icd.c
const char *start_or_warn(void);

// thread.c
int join(void);
void enter_quietly(struct call *call);
void prepare_threads(void);

// ending.c
void prepare_ending(void);
void listen_for_exit(void);

extern void (*core_entry)(struct call *);

static inline void enter(struct call *call) {
    self.in_core = 1;
    core_entry(call);
    self.in_core = 0;
}

#pragma GCC visibility pop
