// Go cannot run at termination, so the edge copies out what there is, and `oclproxy run` makes the report.
// Other threads were killed wherever they were: this takes no lock, and lets WriteFile read what they may have torn.
#include "../edge.h"

static void put(word from, word size) { WriteFile((HANDLE)edge.estate, (void *)from, size, &(DWORD){0}, NULL); }

static void put_entry(uint32_t kind, word from, word size) {
    put((word) &(struct heading){kind, size}, sizeof(struct heading));
    if (size) put(from, size);
}

static void put_objects(struct directory *directory) {
    static struct remnant batch[1024];
    word count = 0;
    for (uint64_t slot = 0; slot <= directory->mask; slot++) {
        struct object *o = directory->slots[slot];
        if (!o || (int32_t)o->state < 0) continue;
        batch[count++] = (struct remnant){o->state, o->parent ? o->parent->state : 0, o->vendor, o->size, o->count, o->made,
                                          o->made_by, o->true_kind, o->traits};
        struct details *d = o->details;
        int has_notes = d && (d->label.length || d->history.length);
        if (has_notes || count == ARRAYSIZE(batch)) put_entry(ENTRY_OBJECTS, (word)batch, count * sizeof *batch), count = 0;
        if (has_notes) put_entry(ENTRY_LABEL, d->label.data, d->label.length);
        if (has_notes) put_entry(ENTRY_HISTORY, d->history.data, d->history.length * COUNTING_SIZE);
    }
    put_entry(ENTRY_OBJECTS, (word)batch, count * sizeof *batch);
}

void leave_estate(void) {
    static int left;
    if (!edge.estate || left) return;
    left = 1;
    struct registry *registry = (struct registry *)edge.registry;
    put_objects(registry->directory);
    put_entry(ENTRY_SHAPES, registry->archive.shapes.data, registry->archive.shapes.length * SHAPE_SIZE);
    put_entry(ENTRY_RECLAIMED, (word)&registry->archive.total, sizeof registry->archive.total);
    put_entry(ENTRY_ACCOUNT, (*edge.account)->data, (*edge.account)->length);
}

void note_late_count(int change, word object) {
    leave_estate();
    if (edge.estate) put_entry(change > 0 ? ENTRY_RETAIN : ENTRY_RELEASE, (word)&object, sizeof object);
}
