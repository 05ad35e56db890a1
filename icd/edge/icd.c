// Handing the loader the proxy's platforms or table, or the vendors' own platforms when the proxy steps aside.
#include "edge.h"

#include <stdlib.h>
#include <string.h>

typedef void *(*look_up_fn)(const char *name);
typedef int32_t (*list_fn)(uint32_t room, word *platforms, uint32_t *count);

static int stepped_aside;
static uint32_t bare_count;
static word bare_platforms[MAX_RUNTIMES];
static look_up_fn bare_look_ups[MAX_RUNTIMES];

static void add_bare_vendor(const char *path) {
    void *library = open_library(path);
    if (!library || find_symbol(library, "oclproxy_edge")) return;
    look_up_fn ask = (look_up_fn)find_symbol(library, "clGetExtensionFunctionAddress");
    list_fn list = ask ? (list_fn)(ask("clIcdGetPlatformIDsKHR") ?: find_symbol(library, "clIcdGetPlatformIDsKHR")) : NULL;
    uint32_t count = 0;
    if (!list || list(0, NULL, &count) || count > MAX_RUNTIMES - bare_count) return;
    if (list(count, bare_platforms + bare_count, NULL)) return;
    while (count--) bare_look_ups[bare_count++] = ask;
}

static void step_aside(const char *libraries) {
    char *list = strdup(libraries), *rest;
    for (char *path = strtok_r(list, LIST_SEPARATOR, &rest); path; path = strtok_r(NULL, LIST_SEPARATOR, &rest)) add_bare_vendor(path);
    free(list);
    stepped_aside = 1;
}

static word first_site;

static void decide(void) {
    const char *libraries = start_or_warn() ? libraries_without_core(first_site) : (const char *)through_core(STAGE_VENDORS, 0, NULL, first_site);
    if (libraries) step_aside(libraries);
}

static int32_t list_platforms(uint32_t room, word *platforms, uint32_t *count) {
    __atomic_store_n(&first_site, SITE, __ATOMIC_RELAXED);
    if (!core_is_gone()) ONCE(decide);
    if (!stepped_aside) return through_core(STAGE_BEFORE, GET_PLATFORM_IDS, (word[]){room, (word)platforms, (word)count}, SITE);
    if (count) *count = bare_count;
    if (platforms) memcpy(platforms, bare_platforms, sizeof(word) * (room < bare_count ? room : bare_count));
    return bare_count ? 0 : PLATFORM_NOT_FOUND;
}

// The platform may be the proxy's or a vendor's.
static word platform_info(word **platform, word name, word room, word value, word size) {
    return ((word (*)(word **, word, word, word, word))(*platform)[GET_PLATFORM_INFO])(platform, name, room, value, size);
}

// A loader asks for these two only about a platform that is tagged as ICD 2.0, which the proxy's own are not.
static word ask_bare_vendor(const char *name, word platform, word argument) {
    for (uint32_t i = 0; i < bare_count; i++)
        if (bare_platforms[i] == platform) return ((word (*)(word, word))bare_look_ups[i](name))(platform, argument);
    return 0;
}

static word bare_function(word platform, word name) {
    return ask_bare_vendor("clIcdGetFunctionAddressForPlatformKHR", platform, name);
}

static word bare_dispatch_data(word platform, word data) {
    return ask_bare_vendor("clIcdSetPlatformDispatchDataKHR", platform, data);
}

void *look_up(const char *name) {
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return list_platforms;
    if (!strcmp(name, "clGetPlatformInfo")) return platform_info;
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR")) return bare_function;
    if (!strcmp(name, "clIcdSetPlatformDispatchDataKHR")) return bare_dispatch_data;
    void *found = NULL;
    for (uint32_t i = 0; i < bare_count && !found; i++) found = bare_look_ups[i](name);
    if (stepped_aside || !edge.registry) return found;
    return (void *)through_core(STAGE_BEFORE, GET_EXTENSION_FUNCTION_ADDRESS, (word[]){(word)name}, SITE);
}

word *wrap_layer(uint32_t count, word *below, word site) {
    if (another_core_is_loaded() || start_or_warn()) return NULL;
    return (word *)through_core(STAGE_LAYER, 0, (word[]){count, (word)below}, site);
}
