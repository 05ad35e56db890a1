/* Makes STEPS random event calls on each of several threads, and prints every answer. One SEED gives one transcript.
 *
 * SCRIPTED=1 adds what only the test driver does repeatably: failed commands, exact counts and exact times. */
#include "reclaim.h"

enum { THREADS = 3, CONTEXTS = 2, SHARED = 8, OWN = 24, LONGEST_LIST = 4, UNTOUCHED = 0x5a };

/* An event that has ended, so that its answers do not depend on when they are asked for. */
typedef struct {
    cl_event event;
    size_t context;
    cl_uint count; /* 0 for one that all threads use */
    answers first;
} entry;

typedef struct {
    unsigned seed;
    FILE *out;
    cl_command_queue queues[CONTEXTS][2]; /* without and with profiling */
    cl_mem buffers[CONTEXTS];
    entry entries[SHARED + OWN];
} player;

static bool scripted;
static session sessions[CONTEXTS];
static entry shared[SHARED];

static unsigned pick(player *p, size_t choices) { return ((p->seed = p->seed * 1103515245 + 12345) >> 16) % choices; }
static entry *any_entry(player *p) { return &p->entries[pick(p, COUNT(p->entries))]; }
static entry *own_entry(player *p) { return &p->entries[SHARED + pick(p, OWN)]; }

#define SAY(p, format, ...) fprintf(p->out, "%s " format "\n", __func__, __VA_ARGS__)

/* Puts a new event in an old one's place, and leaks the old one half the time. */
static void keep(player *p, entry *e, cl_event event, size_t context) {
    SAY(p, "%d", clWaitForEvents(1, &event));
    if (pick(p, 2))
        while (e->count--) OK(clReleaseEvent(e->event));
    *e = (entry){event, context, 1, answers_of(event)};
}

/* Mostly of one context. */
static cl_uint pick_list(player *p, size_t context, cl_event list[LONGEST_LIST]) {
    bool mixed = pick(p, 8) == 0;
    cl_uint length = 0;
    for (unsigned tries = pick(p, LONGEST_LIST + 1); tries > 0; tries--) {
        entry *e = any_entry(p);
        if (e->event && (mixed || e->context == context)) list[length++] = e->event;
    }
    return length;
}

static cl_int enqueue_any(player *p, size_t context, cl_uint length, const cl_event *list, cl_event *event) {
    static const cl_int zero = 0;
    cl_command_queue queue = p->queues[context][pick(p, 4) > 0];
    cl_int value;
    if (length == 0) list = NULL;
    switch (pick(p, 4)) {
    case 0: return clEnqueueMarkerWithWaitList(queue, length, list, event);
    case 1: return clEnqueueBarrierWithWaitList(queue, length, list, event);
    case 2: return clEnqueueWriteBuffer(queue, p->buffers[context], CL_FALSE, 0, sizeof zero, &zero, length, list, event);
    default: return clEnqueueReadBuffer(queue, p->buffers[context], CL_TRUE, 0, sizeof value, &value, length, list, event);
    }
}

static void command(player *p) {
    size_t context = pick(p, CONTEXTS);
    cl_event list[LONGEST_LIST], event = NULL;
    cl_uint length = pick_list(p, context, list);
    SAY(p, "%u: %d", length, enqueue_any(p, context, length, list, &event));
    if (event) keep(p, own_entry(p), event, context);
}

static void gated_command(player *p) {
    size_t context = pick(p, CONTEXTS);
    cl_event list[LONGEST_LIST + 1], gate = CREATE(clCreateUserEvent, sessions[context].context), event = NULL;
    cl_uint length = pick_list(p, context, list);
    list[length++] = gate;
    SAY(p, "%u: %d", length, clEnqueueMarkerWithWaitList(p->queues[context][1], length, list, &event));
    if (event) SAY(p, "%d %d", status_of(event) > CL_COMPLETE, (int)answers_of(event).profiling_statuses[0]);
    OK(clSetUserEventStatus(gate, scripted && pick(p, 3) == 0 ? CL_OUT_OF_RESOURCES : CL_COMPLETE));
    keep(p, own_entry(p), gate, context);
    if (event) keep(p, own_entry(p), event, context);
}

static void wait_on_host(player *p) {
    cl_event list[LONGEST_LIST];
    cl_uint length = pick_list(p, pick(p, CONTEXTS), list);
    SAY(p, "%u: %d", length, clWaitForEvents(length, list));
}

/* PoCL ends the process if it is called. */
static void wait_on_queue(player *p) {
    size_t context = pick(p, CONTEXTS);
    cl_event list[LONGEST_LIST];
    cl_uint length = pick_list(p, context, list);
    if (scripted) SAY(p, "%u: %d", length, clEnqueueWaitForEvents(p->queues[context][0], length, list));
}

/* Gives an answer in a form that is the same in each run. */
static cl_long describe(const entry *e, cl_uint name, cl_ulong answer) {
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return answer == 0 ? -1 : answer == (uintptr_t)e->first.queue;
    case CL_EVENT_CONTEXT: return answer == (uintptr_t)sessions[e->context].context;
    /* Other threads, and real runtimes, hold references for a while. */
    case CL_EVENT_REFERENCE_COUNT: return scripted && e->count ? (cl_uint)answer : (cl_uint)answer >= e->count;
    case CL_PROFILING_COMMAND_QUEUED ... CL_PROFILING_COMMAND_COMPLETE:
        if (answer != e->first.times[name - CL_PROFILING_COMMAND_QUEUED]) return -1;
        return scripted ? answer - e->first.times[0] : 0;
    default: return (cl_int)answer;
    }
}

/* Asks for a name in a range or just outside it, with any room, and with or without each of the outputs. */
static void ask(player *p, __typeof__(clGetEventInfo) *get, cl_uint first_name) {
    static const size_t rooms[] = {0, 1, 3, 4, 7, 8, 8, 9, 16};
    const entry *e = any_entry(p);
    cl_uint name = first_name - 1 + pick(p, 7);
    size_t room = rooms[pick(p, COUNT(rooms))], size = UNTOUCHED;
    /* PoCL 3.1 accepts any profiling name if no value is wanted. A record answers as the specification says. */
    bool unknown = name < first_name || name > first_name + 4;
    bool wants_value = pick(p, 4) || (unknown && !scripted), wants_size = pick(p, 2);
    cl_ulong value[] = {UNTOUCHED, UNTOUCHED};
    cl_int status = get(e->event, name, room, wants_value ? value : NULL, wants_size ? &size : NULL);
    EXPECT(value[1], UNTOUCHED);
    /* What a failed query leaves in its outputs is unspecified. */
    if (status != CL_SUCCESS) SAY(p, "%#x %zu: error %d", name, room, status);
    else SAY(p, "%#x %zu: %zu bytes, %lld", name, room, size, wants_value ? (long long)describe(e, name, *value) : 0);
}

static void query(player *p) { ask(p, clGetEventInfo, CL_EVENT_COMMAND_QUEUE); }
static void profile(player *p) { ask(p, clGetEventProfilingInfo, CL_PROFILING_COMMAND_QUEUED); }

static void CL_CALLBACK query_and_see(cl_event event, cl_int status, void *seen) {
    CHECK(status_of(event) <= CL_COMPLETE);
    see_event(event, status, seen);
}

static void callback(player *p) {
    const entry *e = any_entry(p);
    sighting seen = {0};
    cl_int awaited = pick(p, 5) - 1;
    cl_int status = clSetEventCallback(e->event, awaited, pick(p, 8) ? query_and_see : NULL, &seen);
    if (status == CL_SUCCESS) await(&seen);
    SAY(p, "%d: %d, %d call, %d, %ld", awaited, status, seen.calls, seen.handle == e->event, seen.detail);
}

static void retain(player *p) {
    entry *e = any_entry(p);
    SAY(p, "%d", clRetainEvent(e->event));
    if (e->count) e->count++;
    else SAY(p, "%d", clReleaseEvent(e->event));
}

static void release(player *p) {
    entry *e = own_entry(p);
    if (e->count == 1) return;
    e->count--;
    SAY(p, "%d", clReleaseEvent(e->event));
}

static void relabel(player *p) {
    static const char *const labels[] = {NULL, "", "a label"};
    cl_event event = any_entry(p)->event;
    SAY(p, "%d", EXTENSION(clSetObjectLabelOCLPROXY)(event, labels[pick(p, COUNT(labels))]));
}

static void set_status(player *p) { SAY(p, "%d", clSetUserEventStatus(any_entry(p)->event, CL_COMPLETE)); }

static void *play(void *argument) {
    static void (*const moves[])(player *) = {command, command, gated_command, wait_on_host, wait_on_queue, query, query,
                                              profile, profile, callback,      retain,       release,       relabel, set_status};
    player *p = argument;
    memcpy(p->entries, shared, sizeof shared);
    for (size_t c = 0; c < CONTEXTS; c++) {
        p->queues[c][0] = with_new_queue(sessions[c], 0).queue;
        p->queues[c][1] = with_new_queue(sessions[c], CL_QUEUE_PROFILING_ENABLE).queue;
        p->buffers[c] = int_buffer(sessions[c], 0);
    }
    for (size_t i = SHARED; i < COUNT(p->entries); i++) {
        cl_event event;
        OK(enqueue_any(p, i % CONTEXTS, 0, NULL, &event));
        keep(p, &p->entries[i], event, i % CONTEXTS);
    }
    for (long left = parameter("STEPS"); left > 0; left--) moves[pick(p, COUNT(moves))](p);
    return NULL;
}

int main(void) {
    scripted = parameter("SCRIPTED");
    for (size_t c = 0; c < CONTEXTS; c++) sessions[c] = open_session();
    for (size_t i = 0; i < SHARED; i++) {
        cl_event event = finished_marker(sessions[i % CONTEXTS]);
        shared[i] = (entry){event, i % CONTEXTS, 0, answers_of(event)};
    }
    static player players[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        players[i].seed = parameter("SEED") * THREADS + i;
        CHECK(players[i].out = fopen((char[]){'a' + i, 0}, "w+"));
        threads[i] = spawn(play, &players[i]);
    }
    for (size_t i = 0; i < THREADS; i++) {
        join(threads[i]);
        rewind(players[i].out);
        for (int c; (c = getc(players[i].out)) != EOF;) putchar(c);
    }
    fprintf(stderr, "reclaimed: %d\n", plan_mentions("reclaimed events"));
}
