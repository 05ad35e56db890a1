/* Platforms, and the extensions that they and their devices advertise. */
#include "driver.h"

enum { MAX_EXTENSIONS = 64, PLATFORM_UNLOADABLE = 0x0921 };

static struct list platforms;
static cl_name_version extensions[MAX_EXTENSIONS];
static size_t extension_count;
static char extension_text[MAX_EXTENSIONS * CL_NAME_VERSION_MAX_NAME_SIZE];

static void advertise(const char *names, cl_version version) {
    for (size_t length; names += strspn(names, " "), (length = strcspn(names, " ")); names += length) {
        if (extension_count == MAX_EXTENSIONS) die("too many extensions");
        cl_name_version *extension = &extensions[extension_count++];
        extension->version = version;
        snprintf(extension->name, sizeof extension->name, "%.*s", (int)length, names);
        if (*extension_text) strcat(extension_text, " ");
        strcat(extension_text, extension->name);
    }
}

static void advertise_extensions(void) {
    const cl_version stable = CL_MAKE_VERSION(1, 0, 0);
    advertise("cl_khr_icd", script.table == TABLE_ICD2 ? CL_MAKE_VERSION(2, 0, 0) : stable);
    advertise(script.extensions, stable);
    advertise("cl_khr_gl_sharing", stable);
    if (script.table == TABLE_1_1) return;
    advertise("cl_khr_semaphore cl_khr_external_semaphore cl_khr_external_memory", stable);
    advertise("cl_intel_unified_shared_memory", stable);
    advertise("cl_khr_command_buffer", script.command_buffer);
    advertise("cl_khr_command_buffer_mutable_dispatch", script.mutable_dispatch);
}

void create_platforms(void) {
    advertise_extensions();
    while (platforms.count < script.platforms) {
        object *platform = create_internal(PLATFORM);
        keep(&platforms, platform);
        create_devices(platform);
    }
}

object *platform_or_first(object *platform) { return platform ? platform : platforms.items[0]; }

const char *version_text(void) { return script.table == TABLE_1_1 ? "OpenCL 1.1 test" : "OpenCL 3.0 test"; }

cl_int reply_extensions(QUERY_PARAMETERS) { return REPLY_TEXT(extension_text); }

cl_int reply_versioned_extensions(QUERY_PARAMETERS) {
    if (script.table == TABLE_1_1) return CL_INVALID_VALUE;
    return REPLY_BYTES(extensions, extension_count * sizeof *extensions);
}

cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *out, cl_uint *count_ret) {
    CALL;
    require(&call, platforms.count, CL_PLATFORM_NOT_FOUND_KHR);
    return refused(&call) ? call.status : reply_list(&platforms, capacity, out, count_ret);
}

cl_int CL_API_CALL clIcdSetPlatformDispatchDataKHR(cl_platform_id handle, void *dispatch_data) {
    CALL;
    object *platform = use(&call, handle, PLATFORM);
    if (refused(&call)) return call.status;
    platform->dispatch_data = dispatch_data;
    for (size_t i = 0; i < platform->held.count; i++) platform->held.items[i]->dispatch_data = dispatch_data;
    return CL_SUCCESS;
}

static cl_int reply_name(const object *platform, QUERY_PARAMETERS) {
    char name[256];
    snprintf(name, sizeof name, platform->number == 1 ? "%s" : "%s %lu", script.name, platform->number);
    return REPLY_TEXT(name);
}

cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id handle, cl_platform_info name, QUERY_PARAMETERS) {
    CALL;
    object *platform = use(&call, handle, PLATFORM);
    if (refused(&call)) return call.status;
    switch (name) {
    case CL_PLATFORM_NAME: return reply_name(platform, size, value, size_ret);
    case CL_PLATFORM_VENDOR: return REPLY_TEXT("oclproxy");
    case CL_PLATFORM_PROFILE: return REPLY_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return REPLY_TEXT(version_text());
    case CL_PLATFORM_ICD_SUFFIX_KHR: return REPLY_TEXT("TEST");
    case CL_PLATFORM_EXTENSIONS: return reply_extensions(size, value, size_ret);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply_versioned_extensions(size, value, size_ret);
    case PLATFORM_UNLOADABLE: return REPLY(cl_bool, CL_FALSE);
    default: return CL_INVALID_VALUE;
    }
}
