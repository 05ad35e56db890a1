/* A driver that crashes as it loads, after a message that would clear a terminal. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void crash(void) {
    fputs("\033[2Jno firmware\n", stderr);
    abort();
}
