/* The life of a command: accepted, submitted when the script says, and run once all that it waits for has ended. */
#include "driver.h"

static object *busy_queues;
static unsigned long profiling_buffers_taken;
static cl_ulong clock_ns;

static void free_profiling_buffer(UNUSED object *event) { profiling_buffers_taken--; }

static object *create_command(object *queue, cl_event *event) {
    if (event) return create(EVENT, queue);
    object *command = create_internal(COMMAND);
    command->parent = queue;
    keep(&command->held, queue);
    return command;
}

object *prepare(struct call *call, cl_command_type type, EVENT_PARAMETERS) {
    object *queue = call->used.items[0];
    require(call, !num_waits == !waits, CL_INVALID_EVENT_WAIT_LIST);
    use_all(call, num_waits, waits, EVENT);
    require_one_context(call);
    if (refused(call)) return NULL;

    bool profiled = event && queue->queue.flags & CL_QUEUE_PROFILING_ENABLE;
    require(call, !profiled || profiling_buffers_taken < script.profiling_buffers, CL_OUT_OF_RESOURCES);
    if (call->status) return NULL;

    object *command = create_command(queue, event);
    command->event.type = type;
    command->event.result = event;
    command->event.status = CL_QUEUED;
    for (size_t i = 1; i < call->used.count; i++) keep(&command->event.needs, call->used.items[i]);
    if (profiled) {
        profiling_buffers_taken++;
        command->event.profiled = true;
        command->event.queued_at = clock_ns += 1000;
        command->finalize = free_profiling_buffer;
    }
    return command;
}

/* Lets a command and those before it run. Reports whether that is news. */
static bool submit_through(const object *command) {
    object *queue = command->parent;
    if (command->event.type == CL_COMMAND_USER || queue->queue.submitted >= command->event.position) return false;
    queue->queue.submitted = command->event.position;
    return true;
}

static void run_first_command(object *queue, cl_int status) {
    object *command = queue->queue.first;
    struct list *needs = &command->event.needs;
    if (status == CL_COMPLETE) {
        perform(command->event.transfer);
        if (command->event.type == CL_COMMAND_COMMAND_BUFFER_KHR) run_recorded_commands(needs->items[0]);
    }
    queue->queue.first = command->next;
    if (!command->next) queue->queue.last = NULL;
    end_event(command, status);
    let_go_of_all(needs);
    let_go(command);
}

/* Runs a queue's first command, or submits something that it waits for. Reports whether it could do either. */
static bool step(object *queue) {
    object *command = queue->queue.first;
    if (!command || command->event.position > queue->queue.submitted) return false;
    cl_int status = CL_COMPLETE;
    for (size_t i = 0; i < command->event.needs.count; i++) {
        object *need = command->event.needs.items[i];
        if (need->kind != EVENT) continue;
        if (need->event.status > CL_COMPLETE) return submit_through(need);
        if (need->event.status < 0) status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    if (command->event.endless && status == CL_COMPLETE) return false;
    run_first_command(queue, status);
    return true;
}

static void run_submitted_commands(void) {
    for (bool progress = true; progress;) {
        progress = false;
        for (object **link = &busy_queues, *queue; (queue = *link);) {
            while (step(queue)) progress = true;
            if (queue->queue.first) {
                link = &queue->next;
            } else {
                *link = queue->next;
                let_go(queue);
            }
        }
    }
}

static void *work(UNUSED void *argument) {
    for (;;) {
        lock();
        while (!busy_queues) await_change();
        unlock();
        sleep_ms(script.lateness_ms);
        if (unloaded()) return NULL;
        lock();
        run_submitted_commands();
        run_due_callbacks();
        unlock();
    }
}

void make_progress(void) {
    static bool worker_started;
    if (script.completion != ON_WORKER) {
        run_submitted_commands();
        return;
    }
    if (!worker_started) start_thread(work);
    worker_started = true;
    announce_change();
}

static void append_command(object *queue, object *command) {
    if (queue->queue.last) {
        queue->queue.last->next = command;
    } else {
        queue->queue.first = command;
        queue->next = busy_queues;
        busy_queues = queue;
        queue->holders++;
    }
    queue->queue.last = command;
    command->holders++;
    command->event.position = ++queue->queue.enqueued;
    note_objects("queued", (object *[]){command, queue}, 2);
}

/* An enqueue that fails gives no event. */
cl_int submit(object *command, cl_bool blocking) {
    cl_event *result = command->event.result;
    append_command(command->parent, command);
    if (blocking && await_event(command) < 0) {
        if (result) {
            drop_reference(__func__, command);
            destroy_if_unused(command);
        }
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    if (result) *result = (cl_event)command;
    if (!blocking && (script.completion == ON_ENQUEUE || script.completion == ON_WORKER)) flush(command->parent);
    return CL_SUCCESS;
}

cl_int enqueue_transfer(struct call *call, cl_command_type type, struct transfer transfer, cl_bool blocking,
                        EVENT_PARAMETERS) {
    object *command = prepare(call, type, num_waits, waits, event);
    if (!command) return call->status;
    command->event.transfer = transfer;
    return submit(command, blocking);
}

cl_int enqueue(struct call *call, cl_command_type type, EVENT_PARAMETERS) {
    return enqueue_transfer(call, type, (struct transfer){0}, CL_FALSE, num_waits, waits, event);
}

cl_int enqueue_on_all(const char *name, cl_command_type type, cl_command_queue queue, cl_uint count,
                      const void *handles, enum kind kinds, EVENT_PARAMETERS) {
    NAMED_CALL(name, NULL);
    use(&call, queue, QUEUE);
    use_all(&call, count, handles, kinds);
    return enqueue(&call, type, num_waits, waits, event);
}

void perform(struct transfer transfer) {
    if (transfer.size) memmove(transfer.to, transfer.from, transfer.size);
}

void flush(object *queue) {
    if (script.completion == ON_FINISH || !queue->queue.last) return;
    submit_through(queue->queue.last);
    make_progress();
}

cl_int await_event(object *event) {
    event->holders++;
    submit_through(event);
    make_progress();
    while (event->event.status > CL_COMPLETE)
        if (!run_due_callbacks()) await_change();
    cl_int status = event->event.status;
    let_go(event);
    return status;
}
