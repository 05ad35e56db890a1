/* Reads the script that driver.h describes. */
#include "driver.h"

#include <ctype.h>
#include <limits.h>
#include <stdatomic.h>

struct rule {
    const char *name, *object_id, *value;
    unsigned long nth;
    atomic_ulong seen; /* Exit handlers match rules without the lock. */
};

struct script script;

static const char *setting(const char *name, const char *otherwise) {
    char library[64], variable[128];
    library_name(library, sizeof library);
    snprintf(variable, sizeof variable, "TEST_DRIVER_%s_%s", name, library);
    const char *value = getenv(variable);
    snprintf(variable, sizeof variable, "TEST_DRIVER_%s", name);
    if (!value) value = getenv(variable);
    return value && *value ? value : otherwise;
}

static bool is_number(const char *text) { return isdigit((unsigned char)*text); }

static unsigned long number(const char *text) {
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (!is_number(text) || *end) die("\"%s\" is not a number", text);
    return value;
}

static cl_version version(const char *text) {
    unsigned major, minor, patch;
    if (sscanf(text, "%u.%u.%u", &major, &minor, &patch) != 3) die("\"%s\" is not a version", text);
    return CL_MAKE_VERSION(major, minor, patch);
}

static int choice(const char *text, const char *const choices[3]) {
    for (int i = 0; i < 3; i++)
        if (!strcmp(text, choices[i])) return i;
    die("\"%s\" is not %s, %s or %s", text, choices[0], choices[1], choices[2]);
}

/* Ends the text at the separator, and gives what follows it. */
static char *cut(char *text, char separator) {
    char *found = strchr(text, separator);
    if (found) *found++ = '\0';
    return found;
}

static struct rules read_rules(const char *name) {
    const char *list = setting(name, NULL);
    if (!list) return (struct rules){0};
    struct rules rules = {.items = allocate(strlen(list) * sizeof(struct rule))};
    for (char *text = duplicate(list, strlen(list) + 1), *rest; text; text = rest) {
        rest = cut(text, ',');
        struct rule *rule = &rules.items[rules.count++];
        rule->name = text;
        rule->value = cut(text, '=');
        if (!rule->value) die("the rule \"%s\" has no value", text);
        const char *selector = cut(text, '@');
        if (selector && is_number(selector))
            rule->nth = number(selector);
        else
            rule->object_id = selector;
    }
    return rules;
}

void read_script(void) {
    const char *record = setting("RECORD", NULL);
    if (record) open_record(record);
    script.failures = read_rules("FAIL");
    script.stalls = read_rules("STALL");

    const char *completion = setting("COMPLETE", "enqueue");
    if (is_number(completion)) {
        script.completion = ON_WORKER;
        script.lateness_ms = number(completion);
    } else {
        script.completion = choice(completion, (const char *[]){"enqueue", "flush", "finish"});
    }

    const char *profiling_buffers = setting("PROFILING_BUFFERS", NULL);
    script.profiling_buffers = profiling_buffers ? number(profiling_buffers) : ULONG_MAX;
    script.table = choice(setting("TABLE", "3.0"), (const char *[]){"3.0", "1.1", "icd2"});
    script.null_slots = setting("NULL_SLOTS", "");
    script.platforms = number(setting("PLATFORMS", "1"));
    script.name = setting("NAME", "Test driver");
    script.extensions = setting("EXTENSIONS", "");
    script.command_buffer = version(setting("COMMAND_BUFFER", "0.9.5"));
    script.mutable_dispatch = version(setting("MUTABLE_DISPATCH", "0.9.3"));
}

static bool among(const char *id, object *const *objects, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strcmp(id, id_of(objects[i]).text)) return true;
    return false;
}

const char *match(struct rules *rules, const char *name, object *const *used, size_t count) {
    const char *value = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        struct rule *rule = &rules->items[i];
        if (strcmp(rule->name, name)) continue;
        if (rule->nth && ++rule->seen != rule->nth) continue;
        if (rule->object_id && !among(rule->object_id, used, count)) continue;
        if (!value) value = rule->value;
    }
    return value;
}

void stall(const char *name, const char *until) {
    note("stalled %s", name);
    if (is_number(until))
        sleep_ms(number(until));
    else if (!strcmp(until, "forever"))
        for (;;) sleep_ms(1000);
    else
        while (!file_exists(until)) sleep_ms(1);
    note("resumed %s", name);
}
