// The edge is what the OpenCL loader calls. It swaps handles and calls vendors; the core decides.
#pragma once
#define _GNU_SOURCE
#include "layout_generated.h"

#define SITE ((word)__builtin_return_address(0))
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

struct thread {
    struct caller *caller; // NULL until the thread has joined this process's core
    uint8_t in_core;       // Go cannot be entered again, as by a signal handler
    uint8_t ending;        // its thread-local variables have been destroyed
};

// How to answer a call without the core.
struct refusal {
    int8_t change;  // to a reference count: a retain, release or free, which succeeds
    int8_t counted; // the argument whose count it is
    uint8_t returns_status;
    int8_t errcode;
};

// Each system's folder has one. It gives `self`, the calling thread's struct thread.
#include "system.h"

extern struct edge edge;
extern word entries[MAX_FUNCTIONS];
extern const struct refusal refusals[MAX_FUNCTIONS];
extern void (*core_entry)(struct call *);

// core.c
word through_core(int stage, int function, word *args, word site);
word after_call(int function, word *args, word site, word result, word event);
void sweep(void);
void prepare_edge(void);
void vacate(struct thread *thread);

// icd.c
void *look_up(const char *name);
word *wrap_layer(uint32_t count, word *below, word site);

// Each system's own. A start gives NULL if the core is running, and otherwise the reason why not.
int core_is_running(void);
const char *start_core(void);
const char *start_or_warn(void);
int another_core_is_loaded(void);
const char *libraries_without_core(word site);
int join(void);

// Go computes with floats, so it runs with the default flags and traps, and the host gets its own back.
static inline void enter(struct call *call) {
    self.in_core = 1;
#ifdef __x86_64__
    enum { DEFAULT_FLOATS = 0x1f80, RAISED = 0x3f };
    unsigned floats = __builtin_ia32_stmxcsr();
    if ((floats & ~RAISED) != DEFAULT_FLOATS) __builtin_ia32_ldmxcsr(DEFAULT_FLOATS);
    core_entry(call);
    if (__builtin_ia32_stmxcsr() != floats) __builtin_ia32_ldmxcsr(floats);
#else
    core_entry(call);
#endif
    self.in_core = 0;
}
