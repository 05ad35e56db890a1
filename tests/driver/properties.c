/* Property lists: pairs, but for the device lists, which are inline and end with a zero. */
#include "driver.h"

_Static_assert(sizeof(cl_context_properties) == sizeof(cl_properties), "one walk serves both kinds of list");

static bool is_device_list(cl_properties name) { return name == MEM_DEVICE_LIST || name == SEMAPHORE_DEVICE_LIST; }

static const cl_properties *next_property(const cl_properties *property) {
    const cl_properties *last = property + 1;
    while (is_device_list(*property) && *last) last++;
    return last + 1;
}

size_t use_properties(struct call *call, const void *properties) {
    if (!properties) return 0;
    const cl_properties *property = properties;
    for (; *property; property = next_property(property)) {
        if (*property == CL_CONTEXT_PLATFORM) use(call, (void *)(uintptr_t)property[1], PLATFORM);
        for (const cl_properties *device = property + 1; is_device_list(*property) && *device; device++)
            use(call, (void *)(uintptr_t)*device, ANY_DEVICE);
    }
    return (const char *)(property + 1) - (const char *)properties;
}

void keep_properties(object *owner, const void *properties, size_t size) {
    owner->properties = size ? duplicate(properties, size) : NULL;
    owner->properties_size = size;
}

const cl_properties *find_property(const void *properties, cl_properties name) {
    for (const cl_properties *property = properties; property && *property; property = next_property(property))
        if (*property == name) return property + 1;
    return NULL;
}
