/* Holds COUNT buffers, makes one fault, and prints its process id. Then it makes and releases buffers without a break,
 * and answers each line of input with its longest pause since the last, in milliseconds. Usage: admin_holds COUNT */
#include "common.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static session shared;
static atomic_long longest, rounds;
static atomic_bool ending;

static long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void *churn(void *unused) {
    for (long before = nanoseconds(), now; !ending; before = now, rounds++) {
        OK(clReleaseMemObject(int_buffer(shared, 0)));
        if ((now = nanoseconds()) - before > longest) longest = now - before;
    }
    return unused;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    shared = open_session();
    for (long left = atol(argv[1]); left > 0; left--) int_buffer(shared, 0);
    cl_mem gone = int_buffer(shared, 0);
    OK(clReleaseMemObject(gone));
    EXPECT(clReleaseMemObject(gone), CL_INVALID_MEM_OBJECT);

    pthread_t thread;
    OK(pthread_create(&thread, NULL, churn, NULL));
    setlinebuf(stdout);
    printf("%d\n", getpid());
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        for (long until = rounds + 2; rounds < until;) usleep(100); /* A pause that is under way counts. */
        printf("%f\n", atomic_exchange(&longest, 0) / 1e6);
    }
    ending = 1;
    return pthread_join(thread, NULL);
}
