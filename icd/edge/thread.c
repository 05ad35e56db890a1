// A thread's place in the core, and the drivers' way back into the program.
#include "edge.h"

#include <pthread.h>
#include <unistd.h>

extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *module);

__thread struct thread self;
static pthread_key_t thread_end;

// Takes no lock and stays out of Go: the next thread to join takes over the caller.
static void leave(void *unused) {
    (void)unused;
    struct caller *caller = self.caller;
    if (!caller) return;
    self.caller = NULL;
    STORE(caller->top, 0);
    STORE(caller->depth, 0);
    STORE(caller->vacant, 1);
}

static void note_ending(void *unused) {
    (void)unused;
    self.ending = edge.holds_exit;
    listen_for_exit();
}

int join(void) {
    struct call call = {.stage = STAGE_JOIN};
    enter_quietly(&call);
    self.caller = call.caller;
    pthread_setspecific(thread_end, &self);
    // Exit destroys thread-local variables before any handler runs. Registering takes the dynamic linker's lock, which
    // a library's constructor may hold while it waits for a new thread, so only the main thread does.
    if (!self.ending && gettid() == getpid()) __cxa_thread_atexit_impl(note_ending, NULL, &__dso_handle);
    return self.caller != NULL;
}

// The core finds the callback by its last argument, so that one comes first here.
static void call_back(word *args) { through_core(STAGE_CALLBACK, 0, args, 0); }
static void callback1(word *block) { call_back((word[]){*block, (word)block, 0, 0}); }
static void callback2(word a, word id) { call_back((word[]){id, a, 0, 0}); }
static void callback3(word a, word b, word id) { call_back((word[]){id, a, b, 0}); }
static void callback4(word a, word b, word c, word id) { call_back((word[]){id, a, b, c}); }

void prepare_threads(void) {
    pthread_key_create(&thread_end, leave);
    edge.callbacks[1] = (word)callback1, edge.callbacks[2] = (word)callback2;
    edge.callbacks[3] = (word)callback3, edge.callbacks[4] = (word)callback4;
}
