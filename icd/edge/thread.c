// A thread's place in the core, and the drivers' way back into the program.
#include "edge.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *module);

__thread struct thread self;
static pthread_key_t thread_end;

// Go would give the thread a signal stack of 32 KiB, and a host's handler with SA_ONSTACK would move to it.
enum { SIGNAL_STACK_SIZE = 1 << 20 };

static void give_signal_stack(void) {
    stack_t stack;
    if (self.signal_stack || sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE)) return;
    void *memory = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory != MAP_FAILED) sigaltstack(&(stack_t){.ss_sp = self.signal_stack = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

static void take_signal_stack(void) {
    stack_t stack;
    if (!self.signal_stack || sigaltstack(NULL, &stack)) return;
    if (stack.ss_sp == self.signal_stack && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL)) return;
    munmap(self.signal_stack, SIGNAL_STACK_SIZE);
    self.signal_stack = NULL;
}

// For a thread's first entry, at which Go unblocks signals and has a stack too small for the host's handlers.
void enter_quietly(struct call *call) {
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    give_signal_stack();
    enter(call);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// Takes no lock and stays out of Go: the next thread to join takes over the caller.
static void leave(void *unused) {
    (void)unused;
    struct caller *caller = self.caller;
    take_signal_stack();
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
