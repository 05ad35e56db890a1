/* What the driver says: its record, and its last words. Takes no lock, so that exit handlers can use it. */
#include "driver.h"

#include <stdarg.h>

enum { LINE_SIZE = 1024 };

static int record = -1;

void open_record(const char *path) { record = open_for_append(path); }
bool recording(void) { return record >= 0; }

void note(const char *format, ...) {
    if (!recording()) return;
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length] = '\n';
    append(record, line, length + 1);
}

void note_objects(const char *what, object *const *objects, size_t count) {
    if (!recording()) return;
    char ids[LINE_SIZE] = "";
    for (size_t i = 0, length = 0; i < count && length < sizeof ids; i++)
        length += snprintf(ids + length, sizeof ids - length, " %s", id_of(objects[i]).text);
    note("%s%s", what, ids);
}

void die(const char *format, ...) {
    char reason[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    fprintf(stderr, "test driver: %s\n", reason);
    abort();
}

void *allocate(size_t size) {
    void *bytes = calloc(1, size ? size : 1);
    if (!bytes) die("out of memory");
    return bytes;
}

void *duplicate(const void *bytes, size_t size) {
    void *copy = allocate(size);
    return size ? memcpy(copy, bytes, size) : copy;
}
