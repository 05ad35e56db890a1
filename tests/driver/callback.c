/* Callbacks run without the lock, on the thread that made them due. */
#include "driver.h"

typedef void(CL_CALLBACK *object_callback)(void *handle, void *user_data);
typedef void(CL_CALLBACK *event_callback)(void *handle, cl_int status, void *user_data);

/* Whoever adds to this list runs it before dropping the lock. */
static struct callback *due, **due_end = &due;

static struct callback *adopt(struct callback callback) {
    if (callback.holds_subject) callback.subject->holders++;
    return duplicate(&callback, sizeof callback);
}

static void make_due(struct callback *callback) {
    callback->next = NULL;
    *due_end = callback;
    due_end = &callback->next;
}

void add_callback(struct callback callback) {
    callback.next = callback.subject->callbacks;
    callback.subject->callbacks = adopt(callback);
}

void call_back_soon(struct callback callback) { make_due(adopt(callback)); }

void make_callbacks_due(object *subject, cl_int status) {
    for (struct callback **link = &subject->callbacks, *callback; (callback = *link);) {
        if (status > callback->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        if (status < 0) callback->status = status;
        make_due(callback);
    }
}

cl_int set_destructor(const char *name, const void *handle, enum kind kinds, function notify, void *user_data) {
    NAMED_CALL(name, NULL);
    object *subject = use(&call, handle, kinds);
    require(&call, notify, CL_INVALID_VALUE);
    if (!refused(&call)) add_callback((struct callback){.notify = notify, .user_data = user_data, .subject = subject});
    return call.status;
}

static void run(struct callback *callback) {
    unlock();
    if (callback->takes_status)
        ((event_callback)callback->notify)(callback->subject, callback->status, callback->user_data);
    else
        ((object_callback)callback->notify)(callback->subject, callback->user_data);
    lock();
    if (callback->holds_subject) let_go(callback->subject);
    free(callback);
}

bool run_due_callbacks(void) {
    if (!due) return false;
    struct callback *batch = due;
    due = NULL;
    due_end = &due;
    for (struct callback *next; batch; batch = next) {
        next = batch->next;
        run(batch);
        run_due_callbacks(); /* Letting its subject go may have destroyed something. */
    }
    return true;
}
