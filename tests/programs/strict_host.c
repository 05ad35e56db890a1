/* Loads each plugin in turn, has it work and unloads it. */
#include "common.h"

#include <dlfcn.h>

int main(int argc, char **argv) {
#ifdef KEEPS_LOADER
    first_platform();
#endif
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        CHECK(plugin);
        ((void (*)(void))dlsym(plugin, "work"))(); /* @host */
        OK(dlclose(plugin));
        CHECK(!dlopen(argv[i], RTLD_NOW | RTLD_NOLOAD));
    }
}
