// Entering the core, and doing what it asks.
#include "edge.h"

#include <execinfo.h>
#include <stddef.h>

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
            call->result = backtrace((void **)call->frames, MAX_FRAMES);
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
    return refusal.returns_status && !refusal.counts ? (word)INVALID_OPERATION : 0;
}

word through_core(int stage, int function, word *args, word site) {
    struct call call;
    uint8_t was_in_core = self.in_core;
    if (was_in_core && stage != STAGE_CALLBACK) return refuse(function, args);
    if (!self.caller) {
        // A child that only lets go of what it inherited needs no core.
        if (!core_is_running() && (stage != STAGE_BEFORE || refusals[function].counts)) return 0;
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
