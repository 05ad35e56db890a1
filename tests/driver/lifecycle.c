/* Loading and unloading. Like a real runtime, the driver registers exit handlers lazily and is gone once one has run.
 * The handlers take no lock, since a signal handler may call exit from inside the driver. */
#include "driver.h"

#include <stdatomic.h>

static atomic_bool gone;

static void unload(const char *stage) {
    gone = true;
    note("%s", stage);
    const char *until = match(&script.stalls, stage, NULL, 0);
    if (until) stall(stage, until);
}

static void exit_handler(void) { unload("exit-handler"); }
static void build_exit_handler(void) { unload("build-exit-handler"); }
__attribute__((destructor)) static void destructor(void) { unload("destructor"); }

bool unloaded(void) { return gone; }

void start_or_die(const char *call) {
    static bool started;
    if (gone) die("%s was called after the driver unloaded", call);
    if (started) return;
    started = true;
    read_script();
    build_table();
    create_platforms();
    atexit(exit_handler);
}

void start_compiler(void) {
    static bool started;
    if (!started) atexit(build_exit_handler);
    started = true;
}
