/* A host that is not linked to the OpenCL loader, and unloads the plugin that PLUGIN names. */
#include "ending.h"

static void *load(const char *function) {
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    CHECK(plugin);
    call_by_name(plugin, function);
    return plugin;
}

static void unload(void *plugin) {
    OK(dlclose(plugin));
    CHECK(!dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_NOLOAD));
    CHECK(!dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
}

/* The proxy releases on a thread of its own. */
static void await_release(int context) {
    char line[64];
    snprintf(line, sizeof line, "released context#%d", context);
    await_record(line);
}

static void unload_after(const char *function) {
    unload(load(function));
    await_release(1);
    mark("leaving");
    leave();
}

static void leaks(void) { unload_after("leak"); }
static void leaves_callbacks(void) { unload_after("leak_with_callbacks"); }
static void releases_in_destructor(void) { unload_after("release_in_destructor"); }

static void exits_at_once(void) {
    unload(load("leak_with_callbacks"));
    leave();
}

static void reloads_at_once(void) {
    unload(load("leak"));
    void *plugin = load("release_in_destructor");
    await_release(1);
    call_by_name(plugin, "use_owned_session");
    mark("unloading again");
    unload(plugin);
    await_release(2);
    leave();
}

static void loader_stays(void) {
    CHECK(dlopen("libOpenCL.so.1", RTLD_NOW));
    OK(dlclose(load("leak")));
    load("leak");
    mark("leaving");
    leave();
}

static void unloads_while_compiling(void) {
    unload(load("leak_while_compiling"));
    unload(load("compute"));
    leave();
}

/* Prints the growth of resident memory. */
static void many_cycles(void) {
    enum { CYCLES = 1000 };
    unload(load("leak"));
    await_release(1);
    long before = resident_kib();
    for (int i = 0; i < CYCLES; i++) unload(load("leak"));
    await_release(1 + CYCLES);
    printf("%ld\n", resident_kib() - before);
}

MAIN(CASE(leaks), CASE(leaves_callbacks), CASE(releases_in_destructor), CASE(exits_at_once), CASE(reloads_at_once),
     CASE(loader_stays), CASE(unloads_while_compiling), CASE(many_cycles))
