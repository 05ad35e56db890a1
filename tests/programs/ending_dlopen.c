/* Loads and unloads a library without a break while the proxy looks at the linker's modules, up to and during exit. */
#include "ending.h"

static void *reload(void *path) {
    for (;;) OK(dlclose(dlopen(path, RTLD_NOW)));
    return path;
}

int main(int argc, char **argv) {
    EXPECT(argc, 2);
    spawn(reload, argv[1]);
    for (int i = 0; i < 100; i++) close_session(open_session());
    leave();
}
