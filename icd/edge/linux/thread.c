// A thread's place in the core.
#include "../edge.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *module);

__thread struct thread self;
static __thread void *signal_stack __attribute__((tls_model("initial-exec"))); // if it had none of its own
static pthread_key_t thread_end;

// Go would give the thread a signal stack of 32 KiB, and a host's handler with SA_ONSTACK would move to it.
enum { SIGNAL_STACK_SIZE = 1 << 20 };

static void give_signal_stack(void) {
    stack_t stack;
    if (signal_stack || sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE)) return;
    void *memory = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory != MAP_FAILED) sigaltstack(&(stack_t){.ss_sp = signal_stack = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

static void take_signal_stack(void) {
    stack_t stack;
    if (!signal_stack || sigaltstack(NULL, &stack)) return;
    if (stack.ss_sp == signal_stack && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL)) return;
    munmap(signal_stack, SIGNAL_STACK_SIZE);
    signal_stack = NULL;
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

static void leave(void *unused) {
    (void)unused;
    take_signal_stack();
    vacate(&self);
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

void prepare_threads(void) { pthread_key_create(&thread_end, leave); }
