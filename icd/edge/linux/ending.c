// The exit handlers. What they lead to is in the core; a terminating process and a forked child never get there.
#include "../edge.h"

#include <stdlib.h>
#include <unistd.h>

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*handler)(void *), void *module);

static int heard, holding;
static int registering; // threads in at_runtime_exit

static int may_enter(void) {
    if (!core_is_running()) return 0;
    int inside_call = self.in_core || (self.caller && self.caller->depth);
    if (inside_call && edge.holds_exit) STORE(edge.gate, GATE_TERMINATING);
    return !inside_call && LOAD(edge.gate) != GATE_TERMINATING;
}

static void on_exit_heard(void *unused) {
    (void)unused;
    heard = 1;
    if (!may_enter() || !edge.holds_exit) return;
    self.ending = 1;
    __atomic_store_n(&holding, 1, __ATOMIC_SEQ_CST);
    for (int patience = 1000; __atomic_load_n(&registering, __ATOMIC_SEQ_CST) && patience; patience--) usleep(100);
    through_core(STAGE_EXIT_HEARD, 0, NULL, 0);
}

static void on_exit_last(int status, void *unused) {
    (void)unused;
    int instead = may_enter() ? through_core(STAGE_EXIT, 0, (word[]){(word)status}, 0) : 0;
    if (instead > 0) exit(instead); // glibc goes on with the handlers that are left
}

static void on_exited(void *unused) {
    (void)unused;
    through_core(STAGE_EXITED, 0, NULL, 0);
}

static void on_unload(void *loader) {
    if (!heard) through_core(STAGE_UNLOAD, 0, (word[]){(word)loader}, 0);
}

// Handlers run newest first, so the proxy hears of exit before any that has been registered so far.
void listen_for_exit(void) { __cxa_atexit(on_exit_heard, NULL, on_exit_heard); }

static int at_exit(void (*handler)(void *), void *argument, void *module) {
    int failed = __cxa_atexit(handler, argument, module);
    listen_for_exit();
    return failed;
}

// Once exit is under way it could run a worker's new handler at any moment, so that one is never registered.
static int at_runtime_exit(void (*handler)(void *), void *argument, void *module) {
    __atomic_fetch_add(&registering, 1, __ATOMIC_SEQ_CST);
    int failed = !__atomic_load_n(&holding, __ATOMIC_SEQ_CST) && at_exit(handler, argument, module);
    __atomic_fetch_sub(&registering, 1, __ATOMIC_SEQ_CST);
    return failed;
}

static void on_quick_exit(void *unused) {
    (void)unused;
    if (core_is_running() && edge.holds_exit) STORE(edge.gate, GATE_TERMINATING);
}

static int at_quick_exit_first(void (*handler)(void *), void *module) {
    int failed = __cxa_at_quick_exit(handler, module);
    __cxa_at_quick_exit(on_quick_exit, NULL);
    return failed;
}

// Library destructors run inside one exit handler, so a handler that is registered now runs after all of them.
__attribute__((destructor)) static void schedule_teardown(void) {
    if (!heard) on_exit_heard(NULL);
    if (may_enter()) on_exit(on_exit_last, NULL);
}

void prepare_ending(void) {
    edge.on_exit_heard = (word)on_exit_heard, edge.on_exited = (word)on_exited;
    edge.at_runtime_exit = (word)at_runtime_exit;
    edge.on_unload = (word)on_unload, edge.at_exit = (word)at_exit, edge.at_quick_exit = (word)at_quick_exit_first;
    __cxa_at_quick_exit(on_quick_exit, NULL);
}
