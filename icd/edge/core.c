// Entering the core, and doing what it asks.
#include "edge.h"

#include <stddef.h>

struct edge edge;
void (*core_entry)(struct call *);

// The caller clears the stack, so a function may be given more arguments than it takes.
static word invoke(word target, const word *a) {
    return ((word (*)(word, word, word, word, word, word, word, word, word, word, word, word, word, word, word, word))
                target)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15]);
}

static word converse(struct call *call, int stage, int function, word *args, word site) {
    struct caller *caller = self.caller;
    call->caller = caller, call->stage = stage, call->function = function, call->args = args, call->site = site;
    call->ending = self.ending;
    for (;; call->stage = STAGE_RESUME) {
        enter(call);
        if (call->next == NEXT_RETURN) break;
        if (call->next == NEXT_TRACE) {
            call->result = capture_stack(call->frames);
            continue;
        }
        call->result = invoke(call->target, call->swapped);
        // The caller changes if the target forked, and this is the child.
        if (call->next == NEXT_CALL || self.caller != caller) break;
    }
    return call->result;
}

static word refuse(int function, word *args) {
    struct refusal refusal = refusals[function];
    if (refusal.errcode >= 0 && args[refusal.errcode]) *(int32_t *)args[refusal.errcode] = INVALID_OPERATION;
    return refusal.returns_status && !refusal.change ? (word)INVALID_OPERATION : 0;
}

static word answer_late(int function, word *args) {
    struct refusal refusal = refusals[function];
    if (refusal.change) note_late_count(refusal.change, args[refusal.counted]);
    return refuse(function, args);
}

word through_core(int stage, int function, word *args, word site) {
    struct call call;
    if (core_is_gone()) return stage == STAGE_BEFORE ? answer_late(function, args) : 0;
    uint8_t was_in_core = self.in_core;
    if (was_in_core && stage != STAGE_CALLBACK) return stage == STAGE_BEFORE ? refuse(function, args) : 0;
    if (!self.caller) {
        // A child that only lets go of what it inherited needs no core.
        if (!core_is_running() && (stage != STAGE_BEFORE || refusals[function].change)) return 0;
        if (start_core() || !join()) return refuse(function, args);
    }
    struct caller *caller = self.caller;
    STORE(caller->depth, caller->depth + 1);
    call.from_core = was_in_core;
    word result = converse(&call, stage, function, args, site);
    STORE(caller->depth, caller->depth - 1);
    if (stage == STAGE_BEFORE && LOAD(caller->sweep_wanted)) sweep();
    self.in_core = was_in_core;
    return result;
}

word after_call(int function, word *args, word site, word result, word event) {
    struct call call;
    if (!self.caller) return result;
    call.result = result, call.event = event;
    return converse(&call, STAGE_AFTER, function, args, site);
}

void sweep(void) { through_core(STAGE_SWEEP, 0, NULL, 0); }

// The core finds the callback by its last argument, so that one comes first here.
static void call_back(word *args) { through_core(STAGE_CALLBACK, 0, args, 0); }
static void callback1(word *block) { call_back((word[]){*block, (word)block, 0, 0}); }
static void callback2(word a, word id) { call_back((word[]){id, a, 0, 0}); }
static void callback3(word a, word b, word id) { call_back((word[]){id, a, b, 0}); }
static void callback4(word a, word b, word c, word id) { call_back((word[]){id, a, b, c}); }

static word unknown_slot(void) { return (word)INVALID_OPERATION; }

void prepare_edge(void) {
    static word dispatch[MAX_FUNCTIONS];
    for (int i = 0; i < MAX_FUNCTIONS; i++) dispatch[i] = i < DISPATCH_SLOTS ? entries[i] : (word)unknown_slot;
    edge.dispatch = (word)dispatch, edge.entries = entries;
    edge.callbacks[1] = (word)callback1, edge.callbacks[2] = (word)callback2;
    edge.callbacks[3] = (word)callback3, edge.callbacks[4] = (word)callback4;
}

// For a thread that has ended. Takes no lock and stays out of Go: the next thread to join takes over the caller.
void vacate(struct thread *thread) {
    struct caller *caller = thread->caller;
    thread->caller = NULL, thread->in_core = 0;
    if (!caller) return;
    STORE(caller->top, 0);
    STORE(caller->depth, 0);
    STORE(caller->vacant, 1);
}
