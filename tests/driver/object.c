/* Objects: their addresses, names and reference counts. */
#include "driver.h"

static const char *const kind_names[] = {
    "platform", "device", "sub-device", "context", "queue", "buffer", "sub-buffer", "image", "pipe", "mapping", "svm",
    "usm", "sampler", "program", "kernel", "event", "command", "command-buffer", "recorded-command", "semaphore",
};

/* Slabs double in size and are never freed, so a handle is checked without reading foreign memory. */
static struct slab {
    object *objects;
    size_t used, capacity;
} slabs[32];
static size_t slab_count;
static object *most_recently_freed;
static unsigned long created[COUNT(kind_names)];

static int index_of(enum kind kind) { return __builtin_ctz(kind); }

struct id id_of(const object *subject) {
    struct id id;
    snprintf(id.text, sizeof id.text, "%s#%lu", kind_names[index_of(subject->kind)], subject->number);
    return id;
}

void push(struct list *list, object *item) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 3;
        list->items = realloc(list->items, list->capacity * sizeof *list->items);
        if (!list->items) die("out of memory");
    }
    list->items[list->count++] = item;
}

bool contains(const struct list *list, const object *item) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == item) return true;
    return false;
}

static object *take_address(void) {
    object *reused = most_recently_freed;
    if (reused) {
        most_recently_freed = reused->next;
        return reused;
    }
    if (!slab_count || slabs[slab_count - 1].used == slabs[slab_count - 1].capacity) {
        size_t capacity = (size_t)256 << slab_count;
        slabs[slab_count++] = (struct slab){.objects = allocate(capacity * sizeof(object)), .capacity = capacity};
    }
    struct slab *newest = &slabs[slab_count - 1];
    return &newest->objects[newest->used++];
}

static bool is_ours(const void *handle) {
    for (size_t i = 0; i < slab_count; i++) {
        uintptr_t offset = (uintptr_t)handle - (uintptr_t)slabs[i].objects;
        if (offset < slabs[i].used * sizeof(object)) return offset % sizeof(object) == 0;
    }
    return false;
}

object *check(const char *call, const void *handle, enum kind kinds) {
    if (!is_ours(handle)) die("%s was given a foreign handle, %p", call, handle);
    object *found = (object *)handle;
    if (found->kind == DEAD) die("%s was given a dead handle", call);
    if (!(found->kind & kinds)) die("%s was given a handle of the wrong kind, %s", call, id_of(found).text);
    return found;
}

object *create_internal(enum kind kind) {
    /* The specification promises no dispatch table in the objects of extensions. */
    bool dispatchable = !(kind & (COMMAND_BUFFER | RECORDED_COMMAND | SEMAPHORE));
    object *made = take_address();
    *made = (object){.dispatch = dispatchable ? dispatch_table : NULL, .kind = kind};
    made->number = ++created[index_of(kind)];
    return made;
}

object *create(enum kind kind, object *parent) {
    object *made = create_internal(kind);
    made->references = 1;
    note_objects("new", &made, 1);
    if (parent) {
        made->parent = parent;
        made->context = parent->context;
        made->dispatch_data = parent->dispatch_data;
        hold(made, parent);
    }
    return made;
}

void keep(struct list *list, object *kept) {
    kept->holders++;
    push(list, kept);
}

void hold(object *child, object *parent) {
    note_objects("holds", (object *[]){child, parent}, 2);
    keep(&child->held, parent);
}

void let_go(object *held) {
    held->holders--;
    destroy_if_unused(held);
}

void let_go_of_all(struct list *list) {
    for (size_t i = 0; i < list->count; i++) let_go(list->items[i]);
    free(list->items);
    *list = (struct list){0};
}

void destroy_if_unused(object *subject) {
    if (subject->references || subject->holders || subject->calls) return;
    note_objects("destroyed", &subject, 1);
    make_callbacks_due(subject, CL_COMPLETE);
    if (subject->finalize) subject->finalize(subject);
    free(subject->storage);
    free(subject->properties);
    let_go_of_all(&subject->held);
    subject->kind = DEAD;
    subject->next = most_recently_freed;
    most_recently_freed = subject;
}

void drop_reference(const char *call, object *subject) {
    if (!subject->references) die("%s released %s once too often", call, id_of(subject).text);
    if (--subject->references) return;
    if (subject->calls > 1) die("%s freed %s under a call that is using it", call, id_of(subject).text);
    note_objects("released", &subject, 1);
}

EXPORT size_t test_driver_unreleased(char *first, size_t size) {
    size_t count = 0;
    lock();
    for (size_t i = 0; i < slab_count; i++)
        for (object *found = slabs[i].objects; found < slabs[i].objects + slabs[i].used; found++)
            if (found->references && !count++) snprintf(first, size, "%s", id_of(found).text);
    unlock();
    return count;
}
