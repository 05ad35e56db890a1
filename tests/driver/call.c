/* What every entry point does: check its handles, record itself and follow the script. */
#include "driver.h"

struct call enter(const char *name, cl_int *status_ret) {
    /* Before the lock, which a killed thread may hold. */
    if (terminating()) {
        note("late %s", name);
        die("%s was called while the process was terminating", name);
    }
    lock();
    start_or_die(name);
    return (struct call){.name = name, .status_ret = status_ret};
}

void leave(struct call *call) {
    for (size_t i = 0; i < call->used.count; i++) {
        call->used.items[i]->calls--;
        destroy_if_unused(call->used.items[i]);
    }
    free(call->used.items);
    if (call->status_ret) *call->status_ret = call->status;
    run_due_callbacks();
    unlock();
}

object *use(struct call *call, const void *handle, enum kind kinds) {
    object *used = check(call->name, handle, kinds);
    used->calls++;
    push(&call->used, used);
    return used;
}

object *use_optional(struct call *call, const void *handle, enum kind kinds) {
    return handle ? use(call, handle, kinds) : NULL;
}

void use_all(struct call *call, cl_uint count, const void *handles, enum kind kinds) {
    require(call, !count == !handles, CL_INVALID_VALUE);
    for (cl_uint i = 0; handles && i < count; i++) use(call, ((void *const *)handles)[i], kinds);
}

void require(struct call *call, bool condition, cl_int otherwise) {
    if (!condition && call->status == CL_SUCCESS) call->status = otherwise;
}

void require_one_context(struct call *call) {
    for (size_t i = 1; i < call->used.count; i++)
        require(call, call->used.items[i]->context == call->used.items[0]->context, CL_INVALID_CONTEXT);
}

bool refused(struct call *call) {
    note_objects(call->name, call->used.items, call->used.count);
    const char *until = match(&script.stalls, call->name, call->used.items, call->used.count);
    const char *failure = match(&script.failures, call->name, call->used.items, call->used.count);
    if (until) {
        unlock();
        stall(call->name, until);
        lock();
        start_or_die(call->name);
    }
    if (failure) {
        call->status = atoi(failure);
        note("failed %s %d", call->name, call->status);
    }
    return call->status != CL_SUCCESS;
}

cl_int retain(const char *name, const void *handle, enum kind kinds) {
    NAMED_CALL(name, NULL);
    object *subject = use(&call, handle, kinds);
    if (!refused(&call) && subject->kind != DEVICE) subject->references++;
    return call.status;
}

cl_int release(const char *name, const void *handle, enum kind kinds) {
    NAMED_CALL(name, NULL);
    object *subject = use(&call, handle, kinds);
    if (refused(&call)) return call.status;
    if (subject->kind == QUEUE) flush(subject);
    if (subject->kind != DEVICE) drop_reference(name, subject);
    return CL_SUCCESS;
}
