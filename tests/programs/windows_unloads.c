/* Loads and unloads what uses OpenCL, and imports no OpenCL.dll itself. LIBRARY names the DLL, WORK its function, and
 * CYCLES how often. */
#include "ending.h"

static int cycles(void) { return atoi(getenv("CYCLES")); }

static void *load(void) {
    void *library = dlopen(getenv("LIBRARY"), RTLD_NOW);
    CHECK(library);
    return library;
}

static void unload(void *library) {
    OK(dlclose(library));
    CHECK(!dlopen(getenv("LIBRARY"), RTLD_NOLOAD));
    CHECK(!dlopen("OpenCL.dll", RTLD_NOLOAD));
    mark("unloaded");
}

static void use_plugin(void) {
    void *plugin = load();
    call_by_name(plugin, getenv("WORK"));
    unload(plugin);
}

/* The library is the proxy itself, and this program its loader. */
static void use_proxy(void) {
    void *proxy = load();
    void *(*look_up)(const char *) = dlsym(proxy, "clGetExtensionFunctionAddress");
    __typeof__(clGetPlatformIDs) *list = look_up("clIcdGetPlatformIDsKHR");
    session s;
    OK(list(1, &s.platform, NULL));
    const cl_icd_dispatch *table = *(cl_icd_dispatch **)s.platform;
    OK(table->clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    s.context = CREATE(table->clCreateContext, NULL, 1, &s.device, NULL, NULL);
    s.queue = CREATE(table->clCreateCommandQueue, s.context, s.device, 0);
    cl_mem whole = CREATE(table->clCreateBuffer, s.context, 0, 256, NULL);
    CREATE(table->clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){.size = 16});
    cl_event event;
    OK(table->clEnqueueMarker(s.queue, &event));
    unload(proxy);
}

/* Teardown is on another thread, which the end of the process would kill. */
static void await_teardown(int cycle) {
    char line[64];
    snprintf(line, sizeof line, "released context#%d", cycle);
    await_record(line);
}

/* Odd cycles are awaited, and after even ones the next load races with the teardown. */
static void repeat(void (*use)(void)) {
    for (int cycle = 1; cycle <= cycles(); cycle++) {
        use();
        if (cycle % 2 || cycle == cycles()) await_teardown(cycle);
    }
}

static void plugin(void) { repeat(use_plugin); }
static void direct(void) { repeat(use_proxy); }

/* The script stalls the teardown's clFinish. */
static void load_during_teardown(void) {
    use_plugin();
    await_record("stalled clFinish");
    OK(dlclose(dlopen("version.dll", RTLD_NOW)));
    mark("loaded another");
    resume();
    await_teardown(1);
}

static void exit_during_teardown(void) {
    use_plugin();
    await_record("stalled clFinish");
    leave();
}

static void exit_after_unloading(void) {
    use_plugin();
    leave();
}

static void then_a_leaking_plugin(void) {
    use_plugin();
    usleep(500 * 1000); /* Nothing shows that a teardown has decided to do nothing. */
    void *plugin = load();
    call_by_name(plugin, "leaks");
    unload(plugin);
    await_teardown(2);
}

/* SECOND names a copy of the loader or of the proxy. */
static void *load_second(void) {
    void *library = dlopen(getenv("SECOND"), RTLD_NOW);
    CHECK(library);
    return library;
}

static cl_context context_through(void *loader) {
    __typeof__(clGetPlatformIDs) *list = dlsym(loader, "clGetPlatformIDs");
    __typeof__(clGetDeviceIDs) *devices = dlsym(loader, "clGetDeviceIDs");
    __typeof__(clCreateContext) *create = dlsym(loader, "clCreateContext");
    session s;
    OK(list(1, &s.platform, NULL));
    OK(devices(s.platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    return CREATE(create, NULL, 1, &s.device, NULL, NULL);
}

static cl_int release_through(void *loader, cl_context context) {
    return ((__typeof__(clReleaseContext) *)dlsym(loader, "clReleaseContext"))(context);
}

static void second_loader(void) {
    void *first = dlopen("OpenCL.dll", RTLD_NOW), *second = load_second();
    cl_context kept = context_through(first), shared = context_through(second);
    OK(release_through(first, shared));
    EXPECT(release_through(second, shared), CL_INVALID_CONTEXT);
    OK(release_through(second, kept));
}

static void second_proxy(void) {
    void *loader = dlopen("OpenCL.dll", RTLD_NOW), *second = load_second();
    cl_context kept = context_through(loader);
    CHECK(((void *(*)(const char *))dlsym(second, "clGetExtensionFunctionAddress"))("clIcdGetPlatformIDsKHR"));
    OK(dlclose(second));
    usleep(500 * 1000); /* Long enough for a teardown that must not come. */
    OK(release_through(loader, kept));
}

MAIN(CASE(plugin), CASE(direct), CASE(load_during_teardown), CASE(exit_during_teardown), CASE(exit_after_unloading),
     CASE(then_a_leaking_plugin), CASE(use_plugin), CASE(second_loader), CASE(second_proxy))
