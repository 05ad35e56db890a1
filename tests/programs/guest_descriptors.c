/* Closes every descriptor that it did not open, as a daemon does, and goes on with the same objects. */
#include "common.h"

#include <fcntl.h>

static int count_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++) count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

int main(void) {
    int before = count_descriptors();
    session s = open_session();
    printf("%d\n", count_descriptors() - before);
    closefrom(3);
    /* Enough for the core to collect garbage and set timers. */
    for (int i = 0; i < 50000; i++) int_buffer(s, i);
    usleep(50000);
}
