// The steps from which the generated functions carry a call without entering Go. A step that returns 0 has changed
// nothing that matters: the call then goes to the core, which looks again and explains any fault.
#pragma once
#include "quick.h"

#define STEP static inline __attribute__((always_inline))

enum { LIST_CAPACITY = 32 };

struct pass {
    struct caller *caller;
    struct registry *registry;
    uint32_t bottom, top; // this call's marks
    uint32_t spare;       // how many more than its single handles will fit
};

STEP int begin(struct pass *pass, uint32_t handles) {
    struct thread *thread = &self;
    struct caller *caller = thread->caller;
    if (!caller || thread->in_core | thread->ending || caller->top + handles > MARK_CAPACITY) return 0;
    *pass = (struct pass){caller, (struct registry *)edge.registry, caller->top, caller->top,
                          MARK_CAPACITY - caller->top - handles};
    STORE(caller->depth, caller->depth + 1);
    return 1;
}

STEP void end(struct pass *pass) {
    struct caller *caller = pass->caller;
    STORE(caller->top, pass->bottom);
    STORE(caller->depth, caller->depth - 1);
    if (__builtin_expect(LOAD(caller->sweep_wanted), 0)) sweep();
}

STEP int mark(struct pass *pass, word handle) {
    STORE(pass->caller->marks[pass->top++], handle);
    return 1;
}

STEP int mark_list(struct pass *pass, uint32_t count, word list) {
    if (!list) return 1;
    if (count > LIST_CAPACITY || count > pass->spare) return 0;
    pass->spare -= count;
    for (uint32_t i = 0; i < count; i++) mark(pass, ((word *)list)[i]);
    return 1;
}

// After the fence, whoever lets a marked object go will see the mark, or this thread will see that it has gone.
STEP int publish(struct pass *pass) {
    (void)__atomic_exchange_n(&pass->caller->top, pass->top, __ATOMIC_SEQ_CST);
    return LOAD(edge.gate) == GATE_OPEN;
}

// Rotating makes a misaligned value too large to be a serial number.
STEP uint64_t serial_of(struct pass *pass, word handle) {
    word offset = handle - pass->registry->base;
    return offset >> 3 | offset << 61;
}

STEP int is_alive(struct object *object, uint64_t serial) {
    uint64_t state = __atomic_load_n(&object->state, __ATOMIC_SEQ_CST);
    return state >> 32 == serial && (int32_t)state > 0;
}

STEP struct object *find(struct pass *pass, word handle, uint32_t kinds) {
    uint64_t serial = serial_of(pass, handle);
    struct directory *directory = LOAD(pass->registry->directory);
    struct object *object = LOAD(directory->slots[serial & directory->mask]);
    if (!object || !is_alive(object, serial)) return 0;
    uint32_t user = LOAD(object->user);
    if (user && user != pass->caller->id) __atomic_store_n(&object->user, 0, __ATOMIC_SEQ_CST);
    // Another thread's object is safe only if it was still alive after it became shared.
    return is_alive(object, serial) && kinds >> object->kind & 1 ? object : 0;
}

// A call's first handle decides which vendor gets it.
STEP int route(struct pass *pass, word handle, uint32_t kinds, int function, struct object **first, word *target) {
    return (*first = find(pass, handle, kinds)) && (*target = LOAD(edge.targets[(*first)->runtime][function]));
}

STEP word first_of(uint32_t count, word list) { return count && list ? *(word *)list : 0; }

STEP int swap(struct pass *pass, word handle, uint32_t kinds, word *vendor) {
    struct object *object = find(pass, handle, kinds);
    *vendor = object ? object->vendor : 0;
    return object || !handle;
}

STEP int swap_list(struct pass *pass, uint32_t count, word list, uint32_t kinds, word *vendors) {
    for (uint32_t i = 0; list && i < count; i++)
        if (!swap(pass, ((word *)list)[i], kinds, &vendors[i])) return 0;
    return 1;
}

STEP int swap_launched(struct pass *pass, word handle, uint32_t kinds, word *vendor) {
    struct object *kernel = find(pass, handle, kinds);
    if (!kernel) return 0;
    *vendor = kernel->vendor;
    uint32_t first = pass->top;
    for (uint32_t i = 0; i < kernel->details->argument_count; i++) {
        word argument = LOAD(kernel->details->arguments[i]);
        if (argument <= ARGUMENT_SCALAR) continue;
        if (!pass->spare--) return 0;
        mark(pass, argument);
    }
    if (pass->top > first && !publish(pass)) return 0;
    for (uint32_t i = first; i < pass->top; i++)
        if (!find(pass, pass->caller->marks[i], ARGUMENT_KINDS)) return 0;
    return 1;
}

struct argument {
    word bytes; // what the vendor is given
    word note;
    word vendor;
};

STEP int mark_argument(struct pass *pass, word size, word bytes, struct argument *argument) {
    word value = 0;
    if (size == sizeof value && bytes) __builtin_memcpy(&value, (void *)bytes, sizeof value);
    int is_handle = serial_of(pass, value) < LOAD(pass->registry->issued);
    *argument = (struct argument){bytes, is_handle ? value : value ? ARGUMENT_SCALAR : ARGUMENT_UNKNOWN, 0};
    return !is_handle || mark(pass, value);
}

// Nothing in the call tells a handle from a number, so the core looks at each argument that changes between the two.
STEP int swap_argument(struct pass *pass, struct object *kernel, uint32_t index, struct argument *argument) {
    word previous = index < kernel->details->argument_count ? LOAD(kernel->details->arguments[index]) : ARGUMENT_UNKNOWN;
    if (argument->note <= ARGUMENT_SCALAR) return argument->note == ARGUMENT_UNKNOWN || previous <= ARGUMENT_SCALAR;
    argument->bytes = (word)&argument->vendor;
    uint32_t kinds = LOAD(kernel->details->samplers) >> index % 64 & 1 ? SAMPLER_KINDS : MEMORY_KINDS;
    return previous > ARGUMENT_SCALAR && swap(pass, argument->note, kinds, &argument->vendor);
}

STEP void note_argument(struct object *kernel, uint32_t index, word note) {
    if (index < kernel->details->argument_count) STORE(kernel->details->arguments[index], note);
}

// The event is where the program finds the command's event, if it asked for one.
STEP void note_command(struct object *queue, word event) {
    int in_order = !(LOAD(queue->details->properties) & QUEUE_OUT_OF_ORDER);
    STORE(queue->details->last, event && in_order ? *(word *)event : QUEUE_BUSY);
}

STEP void note_idle(struct object *queue) {
    STORE(queue->details->last, QUEUE_IDLE);
    STORE(queue->details->host_access, 0);
}

// Goes before a call that finishes the queue, so that what another thread adds meanwhile stays noted.
STEP uint32_t note_finishing(struct object *queue) {
    uint32_t host_access = LOAD(queue->details->host_access);
    note_idle(queue);
    return host_access;
}

STEP void note_unfinished(struct object *queue, uint32_t host_access, word event) {
    if (host_access) STORE(queue->details->host_access, 1);
    note_command(queue, event);
}

STEP void note_waited(struct pass *pass, uint32_t count, word list) {
    for (uint32_t i = 0; i < count; i++) {
        struct object *event = find(pass, ((word *)list)[i], ~0u);
        if (event && event->parent->kind == KIND_QUEUE && LOAD(event->parent->details->last) == ((word *)list)[i])
            note_idle(event->parent);
    }
}

STEP int finishes(struct object *queue, uint32_t blocking) {
    return blocking && !(LOAD(queue->details->properties) & QUEUE_OUT_OF_ORDER);
}

// Gives the handle for what a call has made, or 0 if the core has to be entered for it.
STEP word adopt(struct pass *pass, int function, struct object *first, word vendor, word size, word flags) {
    return edge.quick_adopt && vendor ? quickly(edge.quick_adopt, (word)pass->caller, function, (word)first, vendor, size, flags).first : 0;
}

STEP word count_reference(int function, word handle, word site) {
    struct pass pass;
    if (edge.quick_count && begin(&pass, 0)) {
        struct pair next = quickly(edge.quick_count, (word)pass.caller, function, handle, 0, 0, 0);
        word result = next.first > QUICKLY_DONE ? ((word (*)(word))next.first)(next.second) : 0;
        end(&pass);
        if (next.first) return result;
    }
    return through_core(STAGE_BEFORE, function, (word[]){handle}, site);
}
