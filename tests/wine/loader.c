/* A stand-in for OpenCL.dll, which Debian does not package. It finds vendors and layers where Khronos's loader does, and
 * like that one refuses every call once it has detached. It differs in three ways: it reads the environment at high
 * integrity, where Wine runs everything; it unloads vendors that have not said they allow it; and it lacks ICD 2.0.
 * Every parameter of OpenCL fits a word, so it needs no types. */
#include <windows.h>

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t word;

enum { MOST = 16, INVALID_VALUE = -30, PLATFORM_NOT_FOUND = -1001, CONTEXT_PLATFORM = 0x1084 };
enum { PLATFORM_ICD_SUFFIX = 0x920, LAYER_API_VERSION = 0x4240 };

static struct platform {
    word handle;
    void *(*look_up)(const char *);
    char suffix[64];
} platforms[MOST];
static uint32_t platform_count;

static HMODULE modules[MOST];
static size_t module_count;
static BOOL legacy_termination;

/* The outermost layer's table, or the routes to the vendors. NULL after detaching. */
static void **top;

static void start(void);
static void **table_of(word handle) { return *(void ***)handle; }
static word first_of(word count, word list) { return (uint32_t)count && list ? *(word *)list : 0; }

static word fail(word status_ret, int32_t status) {
    if (status_ret) *(int32_t *)status_ret = status;
    return 0;
}

static word platform_in(word properties) {
    if (!properties) return platforms[0].handle;
    for (word *pair = (word *)properties; *pair; pair += 2)
        if (*pair == CONTEXT_PLATFORM) return pair[1];
    return 0;
}

#include "forwards.h"

static word route_clUnloadCompiler(void) { return 0; }

static word route_clGetPlatformIDs(word capacity, word out, word count_ret) {
    if (out ? !(uint32_t)capacity : !count_ret) return INVALID_VALUE;
    for (uint32_t i = 0; out && i < (uint32_t)capacity; i++) ((word *)out)[i] = i < platform_count ? platforms[i].handle : 0;
    if (count_ret) *(uint32_t *)count_ret = platform_count;
    return platform_count ? 0 : PLATFORM_NOT_FOUND;
}

static word route_clGetExtensionFunctionAddress(word text) {
    const char *name = (const char *)text;
    for (struct platform *p = platforms; name && p < platforms + platform_count; p++) {
        size_t length = strlen(name), suffix = strlen(p->suffix);
        if (suffix && suffix <= length && !strcmp(name + length - suffix, p->suffix)) return (word)p->look_up(name);
    }
    return 0;
}

static void *symbol(HMODULE module, const char *name) { return (void *)GetProcAddress(module, name); }

static BOOL add_vendor(HMODULE module) {
    void *(*look_up)(const char *) = symbol(module, "clGetExtensionFunctionAddress");
    int32_t (*list)(uint32_t, word *, uint32_t *) = look_up ? look_up("clIcdGetPlatformIDsKHR") : NULL;
    word handles[MOST];
    uint32_t count, before = platform_count;
    if (!list || list(0, NULL, &count) || count > MOST - platform_count || list(count, handles, NULL)) return FALSE;
    for (uint32_t i = 0; i < count; i++) {
        struct platform found = {.handle = handles[i], .look_up = look_up};
        int32_t (*ask)(word, uint32_t, size_t, void *, size_t *) = table_of(found.handle)[SLOT_clGetPlatformInfo];
        if (!ask(found.handle, PLATFORM_ICD_SUFFIX, sizeof found.suffix, found.suffix, NULL)) platforms[platform_count++] = found;
    }
    return platform_count > before;
}

static BOOL add_layer(HMODULE module) {
    static void *tables[MOST][SLOTS];
    int32_t (*ask)(uint32_t, size_t, void *, size_t *) = symbol(module, "clGetLayerInfo");
    int32_t (*init)(uint32_t, void **, uint32_t *, void ***, void *) =
        symbol(module, legacy_termination ? "clInitLayer" : "clInitLayerWithProperties");
    uint32_t version, count;
    void **own, **merged = tables[module_count];
    if (!ask || !init || ask(LAYER_API_VERSION, sizeof version, &version, NULL) || version != 100) return FALSE;
    if (init(SLOTS, top, &count, &own, NULL)) return FALSE;
    for (uint32_t i = 0; i < SLOTS; i++) merged[i] = i < count && own[i] ? own[i] : top[i];
    top = merged;
    return TRUE;
}

static void load(const char *path, BOOL (*add)(HMODULE)) {
    HMODULE module = LoadLibraryExA(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!module) return;
    size_t i = 0;
    while (i < module_count && modules[i] != module) i++;
    if (i == module_count && i < MOST && add(module)) modules[module_count++] = module;
    else FreeLibrary(module);
}

static void load_from_environment(const char *variable, BOOL (*add)(HMODULE)) {
    char list[4096] = "";
    GetEnvironmentVariableA(variable, list, sizeof list);
    for (char *rest, *path = strtok_r(list, ";", &rest); path; path = strtok_r(NULL, ";", &rest)) load(path, add);
}

struct value {
    char name[1024];
    DWORD number;
};

static int by_number(const void *left, const void *right) {
    const struct value *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* A vendor's number must be 0, and a layer's is its priority. */
static void load_from_registry(const char *path, DWORD highest, BOOL (*add)(HMODULE)) {
    HKEY key;
    if (RegOpenKeyExA(HKEY_LOCAL_MACHINE, path, 0, KEY_READ, &key)) return;
    struct value values[MOST];
    size_t count = 0;
    for (DWORD i = 0; count < MOST; i++) {
        struct value *value = &values[count];
        DWORD type, length = sizeof value->name, size = sizeof value->number;
        if (RegEnumValueA(key, i, value->name, &length, NULL, &type, (BYTE *)&value->number, &size)) break;
        count += type == REG_DWORD && value->number <= highest;
    }
    RegCloseKey(key);
    if (highest) qsort(values, count, sizeof *values, by_number);
    for (size_t i = 0; i < count; i++) load(values[i].name, add);
}

static BOOL CALLBACK load_all(INIT_ONCE *once, void *parameter, void **context) {
    (void)once, (void)parameter, (void)context;
    char flag[8] = "";
    GetEnvironmentVariableA("OCL_ICD_FORCE_LEGACY_TERMINATION", flag, sizeof flag);
    legacy_termination = !strcmp(flag, "1");
    load_from_environment("OCL_ICD_FILENAMES", add_vendor);
    load_from_registry("SOFTWARE\\Khronos\\OpenCL\\Vendors", 0, add_vendor);
    load_from_registry("SOFTWARE\\Khronos\\OpenCL\\Layers", MAXDWORD, add_layer);
    load_from_environment("OPENCL_LAYERS", add_layer);
    return TRUE;
}

static void start(void) {
    static INIT_ONCE once;
    InitOnceExecuteOnce(&once, load_all, NULL, NULL);
}

static void stop(BOOL unload) {
    top = NULL;
    while (module_count--) {
        int32_t (*deinit)(void) = symbol(modules[module_count], "clDeinitLayer");
        if (deinit) deinit();
        if (unload) FreeLibrary(modules[module_count]);
    }
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *terminating) {
    (void)self;
    if (reason == DLL_PROCESS_ATTACH) top = routes;
    if (reason == DLL_PROCESS_DETACH && !legacy_termination) stop(!terminating);
    return TRUE;
}
