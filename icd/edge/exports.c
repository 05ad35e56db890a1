// What an OpenCL loader looks for, in a driver and in a layer.
#include "edge.h"

#include <string.h>

enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, INVALID_VALUE = -30 };

// By this symbol the core knows a proxy when it meets one among the vendors.
EXPORTED const char oclproxy_edge = 1;

EXPORTED void *clGetExtensionFunctionAddress(const char *name) { return name ? look_up(name) : NULL; }

EXPORTED int32_t clGetLayerInfo(uint32_t name, size_t room, void *value, size_t *size_ret) {
    static const uint32_t version = 100;
    static const char title[] = "oclproxy";
    size_t size = name == LAYER_API_VERSION ? sizeof version : name == LAYER_NAME ? sizeof title : 0;
    if (!size || (value && room < size)) return INVALID_VALUE;
    if (value) memcpy(value, name == LAYER_NAME ? (const void *)title : &version, size);
    if (size_ret) *size_ret = size;
    return 0;
}

static int32_t init_layer(uint32_t count, word *below, uint32_t *count_ret, word **table_ret, word site) {
    static word passes_through[DISPATCH_SLOTS];
    if (!below || !count_ret || !table_ret) return INVALID_VALUE;
    *count_ret = count < DISPATCH_SLOTS ? count : DISPATCH_SLOTS;
    *table_ret = wrap_layer(*count_ret, below, site) ?: passes_through;
    return 0;
}

EXPORTED int32_t clInitLayer(uint32_t count, word *below, uint32_t *count_ret, word **table_ret) {
    return init_layer(count, below, count_ret, table_ret, SITE);
}

EXPORTED int32_t clInitLayerWithProperties(uint32_t count, word *below, uint32_t *count_ret, word **table_ret, void *none) {
    (void)none;
    return init_layer(count, below, count_ret, table_ret, SITE);
}
