/* A correct program with threads and an exit handler, for tools that check memory and races. */
#include "guest_work.h"

static void *work(void *unused) {
    guest_work(20);
    return unused;
}

static void work_late(void) { work(NULL); }

int main(void) {
    atexit(work_late);
    work(NULL);
    for (int round = 0; round < 2; round++) {
        pthread_t other = spawn(work, NULL);
        join(spawn(work, NULL));
        join(other);
    }
    leave();
}
