/* Sixteen threads make random calls, valid or not, on shared handles: stress_threads DRIVER SECONDS SEED.
 *
 * The run is a series of rounds. Each retain and release that succeeds is counted, so when a round's threads have ended
 * the program knows what it still owns. It releases exactly that, after which the driver must have nothing left. */
#include "scripted.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum { THREADS = 16, CALLS_PER_ROUND = 1000, DUEL_MS = 100 };
enum { WORLDS = 2, SLOTS = 2, LONG_LIST = 40, MOST_ENTRIES = 1 << 17, PATIENCE_S = 30 };
enum kind { CONTEXT, QUEUE, BUFFER, SAMPLER, PROGRAM, KERNEL, EVENT, KINDS };
enum detaching { NOTHING, CONTEXTS, EVERYTHING, DETACHINGS };

/* What the program knows of a handle. It outlives the object, so that stale handles get used. */
typedef struct entry {
    void *_Atomic handle;
    enum kind kind;
    struct world *world;
    size_t size;
    atomic_int owned;
    atomic_bool unset;
    /* Gets no stray release: a buffer that is released while mapped leaks, with or without the proxy. */
    bool mappable;
    /* OpenCL leaves it to the program to keep clSetKernelArg apart from other uses of the kernel. */
    pthread_rwlock_t arguments;
} entry;

struct mapping {
    entry *buffer;
    void *pointer;
};

/* A context, and the latest objects in it. */
typedef struct world {
    entry *context, *_Atomic slots[KINDS][SLOTS];
    struct mapping *_Atomic mapping;
    void *_Atomic svm;
    atomic_bool detached;
    int detaches_ended_before, detaches_begun_after;
} world;

static entry entries[MOST_ENTRIES];
static world *_Atomic worlds[WORLDS];
static atomic_int entry_count, working, detaches_begun, detaches_ended, event_callbacks, destructors;
static atomic_long callbacks_fired;
static enum detaching detaching;
static cl_device_id device;
static clDetachOCLPROXY_fn detach;
static clDetachContextOCLPROXY_fn detach_context;
static clGetTeardownPlanOCLPROXY_fn get_plan;
static clSetObjectLabelOCLPROXY_fn set_label;
static size_t (*unreleased)(char *first, size_t size);
static __thread unsigned seed;

static unsigned below(unsigned limit) { return rand_r(&seed) / 16 % limit; }
static bool one_in(unsigned times) { return !below(times); }

static entry *enter(world *w, enum kind kind, void *handle, size_t size, bool mappable) {
    int index = entry_count++;
    CHECK(handle && index < MOST_ENTRIES);
    entry *e = &entries[index];
    e->kind = kind, e->world = w, e->size = size, e->mappable = mappable;
    e->owned = 1;
    pthread_rwlock_init(&e->arguments, NULL);
    e->handle = handle;
    return e;
}

/* Mostly a recent object of this kind, and sometimes anything that the round has made. */
static entry *pick(world *w, enum kind kind) {
    entry *e = one_in(16) ? &entries[below(entry_count)] : w->slots[kind][below(SLOTS)];
    return e && e->handle ? e : w->context;
}

static cl_int expect_refusal_unless(bool valid, cl_int status) {
    CHECK(valid || status != CL_SUCCESS);
    return status;
}

typedef cl_int (*counter)(void *);
static const struct {
    void *retain, *release, *query;
    cl_uint context_name;
    cl_int invalid;
} kinds[KINDS] = {
    {clRetainContext, clReleaseContext, clGetContextInfo, CL_CONTEXT_DEVICES, CL_INVALID_CONTEXT},
    {clRetainCommandQueue, clReleaseCommandQueue, clGetCommandQueueInfo, CL_QUEUE_CONTEXT, CL_INVALID_COMMAND_QUEUE},
    {clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo, CL_MEM_CONTEXT, CL_INVALID_MEM_OBJECT},
    {clRetainSampler, clReleaseSampler, clGetSamplerInfo, CL_SAMPLER_CONTEXT, CL_INVALID_SAMPLER},
    {clRetainProgram, clReleaseProgram, clGetProgramInfo, CL_PROGRAM_CONTEXT, CL_INVALID_PROGRAM},
    {clRetainKernel, clReleaseKernel, clGetKernelInfo, CL_KERNEL_CONTEXT, CL_INVALID_KERNEL},
    {clRetainEvent, clReleaseEvent, clGetEventInfo, CL_EVENT_CONTEXT, CL_INVALID_EVENT},
};

static cl_int count_as(enum kind kind, entry *e, int change) {
    cl_int status = ((counter)(change > 0 ? kinds[kind].retain : kinds[kind].release))(e->handle);
    if (status == CL_SUCCESS)
        e->owned += change;
    else
        EXPECT(status, kinds[kind].invalid);
    return expect_refusal_unless(kind == e->kind, status);
}

static cl_int release(entry *e) { return count_as(e->kind, e, -1); }

static cl_int query_as(enum kind kind, entry *e) {
    cl_int (*get)(void *, cl_uint, size_t, void *, size_t *) = kinds[kind].query;
    void *answer;
    cl_int status = get(e->handle, kinds[kind].context_name, sizeof answer, &answer, NULL);
    if (expect_refusal_unless(kind == e->kind, status)) {
        EXPECT(status, kinds[kind].invalid);
        return status;
    }
    EXPECT(answer, kind == CONTEXT ? device : e->world->context->handle);
    size_t size;
    if (kind == BUFFER && !clGetMemObjectInfo(e->handle, CL_MEM_SIZE, sizeof size, &size, NULL)) EXPECT(size, e->size);
    return status;
}

/* What it displaces is usually released, and otherwise leaked until the round ends. */
static entry *share(entry *e) {
    entry *old = atomic_exchange(&e->world->slots[e->kind][below(SLOTS)], e);
    if (old && !old->mappable && !one_in(4)) release(old);
    return e;
}

static cl_int adopt(entry *parent, enum kind wanted, enum kind kind, void *handle, cl_int status, size_t size) {
    EXPECT(!handle, status != CL_SUCCESS);
    if (handle) share(enter(parent->world, kind, handle, size, kind == BUFFER && wanted == CONTEXT && one_in(8)));
    return expect_refusal_unless(parent->kind == wanted, status);
}

static cl_int make_queue(world *w) {
    cl_int status;
    entry *context = pick(w, CONTEXT);
    void *made = clCreateCommandQueue(context->handle, device, one_in(2) ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    return adopt(context, CONTEXT, QUEUE, made, status, 0);
}

static cl_int make_buffer(world *w) {
    cl_int status;
    size_t size = 16 + below(200);
    entry *context = pick(w, CONTEXT);
    void *made = clCreateBuffer(context->handle, 0, size, NULL, &status);
    return adopt(context, CONTEXT, BUFFER, made, status, size);
}

static cl_int make_sub_buffer(world *w) {
    cl_int status;
    entry *buffer = pick(w, BUFFER);
    /* The driver aborts on a sub-buffer's sub-buffer, and only those are this small. */
    if (buffer->kind == BUFFER && buffer->size < 16) buffer = w->context;
    const cl_buffer_region part = {0, 8 + below(8)};
    void *made = clCreateSubBuffer(buffer->handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status);
    return adopt(buffer, BUFFER, BUFFER, made, status, part.size);
}

static cl_int make_sampler(world *w) {
    cl_int status;
    entry *context = pick(w, CONTEXT);
    void *made = clCreateSampler(context->handle, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status);
    return adopt(context, CONTEXT, SAMPLER, made, status, 0);
}

static cl_int make_program(world *w) {
    cl_int status;
    const char *source = "kernel void pair(global int *buffer, sampler_t sampler) {}";
    entry *context = pick(w, CONTEXT);
    void *made = clCreateProgramWithSource(context->handle, 1, &source, NULL, &status);
    if (made) clBuildProgram(made, 0, NULL, NULL, NULL, NULL);
    return adopt(context, CONTEXT, PROGRAM, made, status, 0);
}

static cl_int make_kernel(world *w) {
    cl_int status;
    bool clone = one_in(2);
    entry *from = pick(w, clone ? KERNEL : PROGRAM);
    pthread_rwlock_rdlock(&from->arguments);
    void *made = clone ? clCloneKernel(from->handle, &status) : clCreateKernel(from->handle, "pair", &status);
    pthread_rwlock_unlock(&from->arguments);
    return adopt(from, clone ? KERNEL : PROGRAM, KERNEL, made, status, 0);
}

static cl_int make_user_event(world *w) {
    cl_int status;
    entry *context = pick(w, CONTEXT);
    cl_event made = clCreateUserEvent(context->handle, &status);
    if (made) share(enter(context->world, EVENT, made, 0, false))->unset = true;
    return expect_refusal_unless(context->kind == CONTEXT, status);
}

static world *make_world(void) {
    world *w = calloc(1, sizeof *w);
    w->detaches_ended_before = detaches_ended;
    cl_context context = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
    w->detaches_begun_after = detaches_begun;
    w->context = &entries[entry_count++];
    *w->context = (entry){.kind = CONTEXT, .world = w, .owned = 1, .arguments = PTHREAD_RWLOCK_INITIALIZER};
    w->context->handle = context;
    make_queue(w), make_queue(w), make_buffer(w), make_sampler(w), make_program(w), make_kernel(w);
    return w;
}

static cl_int renew_if_dead(world *w) {
    cl_int status = query_as(CONTEXT, w->context);
    for (int i = 0; i < WORLDS; i++)
        if (worlds[i] == w && (status || one_in(200))) worlds[i] = make_world();
    return status;
}

/* Most pressure goes on the two kinds that are made and released without entering Go. */
static enum kind any_kind(void) { return one_in(6) ? below(KINDS) : one_in(2) ? BUFFER : EVENT; }

static cl_int retain_any(world *w) {
    enum kind kind = any_kind();
    entry *e = pick(w, kind);
    cl_int status = count_as(kind, e, +1);
    if (status == CL_SUCCESS && !one_in(8)) release(e);
    return status;
}

static cl_int release_any(world *w) {
    enum kind kind = any_kind();
    entry *e = pick(w, kind);
    if (e->mappable) e = w->context;
    if (one_in(8)) count_as(kind, e, -1);
    return count_as(kind, e, -1);
}

static cl_int query_any(world *w) {
    enum kind kind = any_kind();
    return query_as(kind, pick(w, kind));
}

static cl_int label_any(world *w) { return set_label(pick(w, any_kind())->handle, one_in(2) ? "label" : NULL); }

static cl_int read_profile(world *w) {
    cl_ulong start, end;
    entry *e = one_in(2) ? pick(w, EVENT) : &entries[below(entry_count)];
    cl_int status = clGetEventProfilingInfo(e->handle, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    if (!status && !clGetEventProfilingInfo(e->handle, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL)) CHECK(start < end);
    return status;
}

static cl_int set_arguments(world *w) {
    entry *kernel = pick(w, KERNEL), *buffer = pick(w, BUFFER), *sampler = pick(w, SAMPLER);
    void *values[] = {buffer->handle, sampler->handle};
    pthread_rwlock_wrlock(&kernel->arguments);
    expect_refusal_unless(sampler->kind == SAMPLER, clSetKernelArg(kernel->handle, 1, sizeof *values, &values[1]));
    cl_int status = one_in(8) ? clSetKernelArgSVMPointer(kernel->handle, 0, w->svm)
                              : expect_refusal_unless(buffer->kind == BUFFER, clSetKernelArg(kernel->handle, 0, sizeof *values, values));
    pthread_rwlock_unlock(&kernel->arguments);
    return expect_refusal_unless(kernel->kind == KERNEL, status);
}

struct command {
    entry *queue;
    bool valid;
    cl_uint count;
    cl_event list[LONG_LIST], event;
};

#define WAITS(c) (c).count, (c).count ? (c).list : NULL

static struct command plan_command(world *w) {
    struct command c = {.queue = pick(w, QUEUE), .count = one_in(2) ? 0 : one_in(16) ? LONG_LIST : 1 + below(2)};
    c.valid = c.queue->kind == QUEUE;
    for (cl_uint i = 0; i < c.count; i++) {
        entry *e = i < 2 ? pick(w, EVENT) : NULL;
        c.list[i] = e ? e->handle : c.list[i - 2];
        c.valid &= !e || e->kind == EVENT;
    }
    return c;
}

static cl_int conclude(struct command *c, cl_int status) {
    CHECK(!status || !c->event);
    if (c->event) share(enter(c->queue->world, EVENT, c->event, 0, false));
    return expect_refusal_unless(c->valid, status);
}

static cl_int enqueue_marker(world *w) {
    struct command c = plan_command(w);
    return conclude(&c, clEnqueueMarkerWithWaitList(c.queue->handle, WAITS(c), &c.event));
}

static cl_int leak_events(world *w) {
    entry *queue = pick(w, QUEUE);
    cl_int status = CL_SUCCESS;
    cl_event event;
    for (int i = 0; i < 150 && !(status = clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &event)); i++)
        enter(queue->world, EVENT, event, 0, false);
    return status;
}

static cl_int copy(world *w) {
    struct command c = plan_command(w);
    return conclude(&c, clEnqueueCopyBuffer(c.queue->handle, pick(w, BUFFER)->handle, pick(w, BUFFER)->handle, 0, 0, 8,
                                            WAITS(c), one_in(2) ? &c.event : NULL));
}

static cl_int read_back(world *w) {
    static char sink[8]; /* Only the driver touches it, under its lock. */
    struct command c = plan_command(w);
    return conclude(&c, clEnqueueReadBuffer(c.queue->handle, pick(w, BUFFER)->handle, one_in(4), 0, sizeof sink, sink,
                                            WAITS(c), &c.event));
}

static cl_int launch(world *w) {
    const size_t one = 1;
    struct command c = plan_command(w);
    entry *kernel = pick(w, KERNEL);
    c.valid &= kernel->kind == KERNEL;
    pthread_rwlock_rdlock(&kernel->arguments);
    cl_int status = clEnqueueNDRangeKernel(c.queue->handle, kernel->handle, 1, NULL, &one, NULL, WAITS(c), &c.event);
    pthread_rwlock_unlock(&kernel->arguments);
    return conclude(&c, status);
}

static cl_int wait_for_work(world *w) {
    struct command c = plan_command(w);
    return c.count ? clWaitForEvents(WAITS(c)) : clFinish(c.queue->handle);
}

/* On a queue of its own, since every shared one may be gone. Only a detach can make this fail. */
static void unmap(struct mapping *m) {
    if (!m) return;
    cl_command_queue queue = clCreateCommandQueue(m->buffer->world->context->handle, device, 0, NULL);
    cl_int status = clEnqueueUnmapMemObject(queue, m->buffer->handle, m->pointer, 0, NULL, NULL);
    CHECK(status == CL_SUCCESS || detaching);
    clReleaseCommandQueue(queue);
    free(m);
}

static cl_int map(world *w) {
    cl_int status;
    struct command c = plan_command(w);
    entry *buffer = pick(w, BUFFER);
    if (!buffer->mappable) buffer = w->context;
    void *pointer = clEnqueueMapBuffer(c.queue->handle, buffer->handle, CL_FALSE, CL_MAP_READ, below(2), 8, WAITS(c), &c.event, &status);
    if (pointer) {
        struct mapping *m = malloc(sizeof *m);
        *m = (struct mapping){buffer, pointer};
        unmap(atomic_exchange(&buffer->world->mapping, m));
    }
    return conclude(&c, status);
}

/* A second free could hit a newer allocation at the same address, so the invalid one is of an address inside. */
static cl_int replace_svm(world *w) {
    char *svm = clSVMAlloc(w->context->handle, CL_MEM_READ_WRITE, 64, 0);
    if (!svm) return CL_INVALID_CONTEXT;
    clSVMFree(w->context->handle, svm + 1);
    cl_mem buffer = one_in(2) ? clCreateBuffer(w->context->handle, CL_MEM_USE_HOST_PTR, 64, svm, NULL) : NULL;
    if (buffer) share(enter(w, BUFFER, buffer, 64, false));
    void *old = atomic_exchange(&w->svm, svm);
    if (old) clSVMFree(w->context->handle, old);
    return CL_SUCCESS;
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data) {
    entry *e = data;
    EXPECT(event, e->handle);
    CHECK(status <= CL_COMPLETE);
    query_as(EVENT, e);
    if (one_in(2)) release_any(e->world);
    callbacks_fired++;
    CHECK(event_callbacks-- > 0);
}

static void CL_CALLBACK on_destruction(cl_mem buffer, void *data) {
    EXPECT(buffer, ((entry *)data)->handle);
    callbacks_fired++;
    CHECK(destructors-- > 0);
}

static cl_int set_callback(world *w) {
    bool on_buffer = one_in(3);
    entry *e = pick(w, on_buffer ? BUFFER : EVENT);
    atomic_int *pending = on_buffer ? &destructors : &event_callbacks;
    ++*pending;
    cl_int status = on_buffer ? clSetMemObjectDestructorCallback(e->handle, on_destruction, e)
                              : clSetEventCallback(e->handle, CL_COMPLETE, on_event, e);
    if (status) --*pending;
    return status;
}

static cl_int detach_some(world *w) {
    size_t size;
    if (detaching == EVERYTHING && one_in(2)) {
        detaches_begun++;
        OK(detach());
        detaches_ended++;
        return CL_SUCCESS;
    }
    if (detaching == NOTHING) return one_in(8) ? get_plan(0, NULL, &size) : detach_context(NULL);
    entry *context = pick(w, CONTEXT);
    cl_int status = detach_context(context->handle);
    if (status == CL_SUCCESS)
        context->world->detached = true;
    else
        EXPECT(status, CL_INVALID_CONTEXT);
    return expect_refusal_unless(context->kind == CONTEXT, status);
}

#define ACTION(function, weight) {#function, function, weight, 0, 0}
static struct action {
    const char *name;
    cl_int (*run)(world *);
    unsigned weight;
    atomic_long accepted, refused;
} actions[] = {
    ACTION(make_buffer, 150), ACTION(enqueue_marker, 130), ACTION(release_any, 130), ACTION(retain_any, 130),
    ACTION(query_any, 100),   ACTION(make_queue, 20),      ACTION(make_sub_buffer, 20), ACTION(make_sampler, 10),
    ACTION(make_program, 5),  ACTION(make_kernel, 10),     ACTION(make_user_event, 5), ACTION(renew_if_dead, 30),
    ACTION(label_any, 5),     ACTION(read_profile, 30),    ACTION(set_arguments, 50), ACTION(leak_events, 3),
    ACTION(copy, 30),         ACTION(read_back, 15),       ACTION(launch, 50),        ACTION(wait_for_work, 5),
    ACTION(map, 30),          ACTION(replace_svm, 10),     ACTION(set_callback, 30),  ACTION(detach_some, 1),
};

static void act(void) {
    unsigned total = 0;
    for (size_t i = 0; i < COUNT(actions); i++) total += actions[i].weight;
    struct action *a = actions;
    for (unsigned choice = below(total); choice >= a->weight; a++) choice -= a->weight;
    ++*(a->run(worlds[below(WORLDS)]) ? &a->refused : &a->accepted);
}

/* With few cores, threads seldom change places within a few instructions. A timer makes them. */
static void doze(int signal) {
    (void)signal;
    int saved = errno;
    nanosleep(&(struct timespec){.tv_nsec = 30000}, NULL);
    errno = saved;
}

static void *work(void *own_seed) {
    seed = (uintptr_t)own_seed;
    timer_t timer;
    struct sigevent to_me = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1, ._sigev_un._tid = gettid()};
    EXPECT(timer_create(CLOCK_MONOTONIC, &to_me, &timer), 0);
    for (int i = 0; i < CALLS_PER_ROUND; i++) {
        if (i % 16 == 0) timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 2000 + below(15000)}, NULL);
        act();
    }
    timer_delete(timer);
    working--;
    return NULL;
}

/* One thread that never waits for a command does this, or all of them could be waiting for a user event. */
static void set_user_events(void) {
    for (int i = 0; i < entry_count; i++)
        if (entries[i].unset) {
            entries[i].unset = false;
            clSetUserEventStatus(entries[i].handle, one_in(8) ? -1 : CL_COMPLETE);
        }
}

static void settle(entry *e) {
    world *w = e->world;
    if (e->kind == CONTEXT) {
        unmap(w->mapping);
        if (w->svm) clSVMFree(e->handle, w->svm);
    }
    CHECK(e->owned >= 0);
}

static void release_what_is_owned(entry *e) {
    world *w = e->world;
    bool detached = w->detached || detaches_begun > w->detaches_begun_after;
    bool spared = !detached && detaches_ended == w->detaches_ended_before;
    if (detached) EXPECT(release(e), kinds[e->kind].invalid);
    while (e->owned && release(e) == CL_SUCCESS) continue;
    if (spared) EXPECT(e->owned, 0);
    EXPECT(release(e), kinds[e->kind].invalid);
}

#define EVENTUALLY(condition)                                                                     \
    for (time_t limit_ = time(NULL) + PATIENCE_S; !(condition) && time(NULL) < limit_;) usleep(200)

/* A last release and a retain must meet within nanoseconds to go wrong, which takes a tighter loop than act. */
static struct {
    _Atomic cl_mem buffer;
    atomic_bool over;
} duel;

static void *snatch(void *unused) {
    while (!duel.over) {
        cl_mem buffer = duel.buffer;
        if (buffer && clRetainMemObject(buffer) == CL_SUCCESS) {
            OK(clReleaseMemObject(buffer));
            while (duel.buffer == buffer) continue;
        }
    }
    return unused;
}

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void play_duel(void) {
    cl_context context = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
    pthread_t thread;
    duel.over = false;
    EXPECT(pthread_create(&thread, NULL, snatch, NULL), 0);
    for (long end = now_ms() + DUEL_MS; now_ms() < end;) {
        cl_mem buffer = CREATE(clCreateBuffer, context, 0, 1, NULL);
        duel.buffer = buffer;
        for (volatile unsigned pause = below(256); pause; pause--) continue;
        OK(clReleaseMemObject(buffer));
    }
    duel.over = true;
    duel.buffer = NULL;
    pthread_join(thread, NULL);
    OK(clReleaseContext(context));
}

static void play_round(void) {
    play_duel();
    for (int i = 0; i < WORLDS; i++) worlds[i] = make_world();
    pthread_t threads[THREADS];
    working = THREADS;
    for (int i = 0; i < THREADS; i++) EXPECT(pthread_create(&threads[i], NULL, work, (void *)(uintptr_t)rand_r(&seed)), 0);
    for (; working; usleep(200)) set_user_events();
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    set_user_events();
    EVENTUALLY(!event_callbacks);
    EXPECT(event_callbacks, 0);

    for (int i = 0; i < entry_count; i++) settle(&entries[i]);
    for (int i = 0; i < entry_count; i++) release_what_is_owned(&entries[i]);
    char leaked[40];
    EVENTUALLY(!unreleased(leaked, sizeof leaked) && !destructors);
    expect_at(__FILE__, __LINE__, leaked, unreleased(leaked, sizeof leaked), 0);
    EXPECT(destructors, 0);

    for (int i = 0; i < entry_count; i++)
        if (entries[i].kind == CONTEXT) free(entries[i].world);
    memset(entries, 0, entry_count * sizeof *entries);
    entry_count = 0;
}

int main(int argc, char **argv) {
    EXPECT(argc, 4);
    device = first_device(first_platform()).device;
    detach = EXTENSION(clDetachOCLPROXY), detach_context = EXTENSION(clDetachContextOCLPROXY);
    get_plan = EXTENSION(clGetTeardownPlanOCLPROXY), set_label = EXTENSION(clSetObjectLabelOCLPROXY);
    unreleased = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD), "test_driver_unreleased");
    CHECK(detach && unreleased);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = doze, .sa_flags = SA_RESTART}, NULL);
    seed = atoi(argv[3]);

    int rounds = 0;
    for (time_t end = time(NULL) + atoi(argv[2]); rounds < DETACHINGS || time(NULL) < end; rounds++) {
        detaching = rounds % DETACHINGS;
        alarm(4 * PATIENCE_S); /* A deadlock ends a long run early. */
        play_round();
    }
    for (size_t i = 0; i < COUNT(actions); i++) {
        printf("%s: %ld accepted, %ld refused\n", actions[i].name, actions[i].accepted, actions[i].refused);
        CHECK(actions[i].accepted);
    }
    printf("%d rounds, %d calls, %ld callbacks\n", rounds, rounds * THREADS * CALLS_PER_ROUND, callbacks_fired);
    CHECK(callbacks_fired);
}
