// What an OpenCL loader looks for in a layer.
#include "edge.h"

#include <dlfcn.h>
#include <string.h>

enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, INVALID_VALUE = -30 };

EXPORTED int32_t clGetLayerInfo(uint32_t name, size_t room, void *value, size_t *size_ret) {
    static const uint32_t version = 100;
    static const char title[] = "oclproxy";
    size_t size = name == LAYER_API_VERSION ? sizeof version : name == LAYER_NAME ? sizeof title : 0;
    if (!size || (value && room < size)) return INVALID_VALUE;
    if (value) memcpy(value, name == LAYER_NAME ? (const void *)title : &version, size);
    if (size_ret) *size_ret = size;
    return 0;
}

// A core that is loaded already, from this copy of the proxy or another, is wrapping the platforms.
static int wraps_already(void) {
    void *core = dlopen("liboclproxy-core.so", RTLD_LAZY | RTLD_NOLOAD);
    if (core) dlclose(core);
    else dlerror();
    return core != NULL;
}

EXPORTED int32_t clInitLayer(uint32_t count, word *below, uint32_t *count_ret, word **table_ret) {
    static word passes_through[MAX_FUNCTIONS];
    if (!below || !count_ret || !table_ret) return INVALID_VALUE;
    *count_ret = count < (uint32_t)dispatch_slots ? count : (uint32_t)dispatch_slots;
    *table_ret = passes_through;
    if (wraps_already()) return 0;
    memcpy(edge.below, below, *count_ret * sizeof *below);
    if (!start_or_warn() && !through_core(STAGE_VENDORS, 0, NULL, SITE)) *table_ret = (word *)edge.dispatch;
    return 0;
}

EXPORTED int32_t clInitLayerWithProperties(uint32_t count, word *below, uint32_t *count_ret, word **table_ret, void *none) {
    (void)none;
    return clInitLayer(count, below, count_ret, table_ret);
}
