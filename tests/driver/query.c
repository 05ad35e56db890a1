/* The protocols of the clGet...Info and clGet...IDs functions. */
#include "driver.h"

cl_int reply(const void *bytes, size_t length, QUERY_PARAMETERS) {
    if (value && size < length) return CL_INVALID_VALUE;
    if (value && length) memcpy(value, bytes, length);
    if (size_ret) *size_ret = length;
    return CL_SUCCESS;
}

cl_int reply_list(const struct list *list, cl_uint capacity, void *out, cl_uint *count_ret) {
    if (out ? !capacity : !count_ret) return CL_INVALID_VALUE;
    if (out) memcpy(out, list->items, (capacity < list->count ? capacity : list->count) * sizeof *list->items);
    if (count_ret) *count_ret = list->count;
    return CL_SUCCESS;
}
