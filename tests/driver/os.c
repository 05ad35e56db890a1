/* Everything that depends on the operating system, for Linux. */
#define _GNU_SOURCE
#include "driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }
void await_change(void) { pthread_cond_wait(&changed, &mutex); }
void announce_change(void) { pthread_cond_broadcast(&changed); }

void start_thread(void *(*run)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, NULL)) die("cannot start a thread");
    pthread_detach(thread);
}

void sleep_ms(unsigned long ms) {
    struct timespec left = {.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000};
    while (nanosleep(&left, &left) && errno == EINTR) {}
}

bool terminating(void) { return false; }
bool file_exists(const char *path) { return access(path, F_OK) == 0; }

int open_for_append(const char *path) {
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) die("cannot open %s: %s", path, strerror(errno));
    return file;
}

void append(int file, const char *text, size_t size) {
    if (write(file, text, size) != (ssize_t)size) die("cannot write the record: %s", strerror(errno));
}

void *allocate_before_unreadable_page(size_t size) {
    size_t page = sysconf(_SC_PAGESIZE), readable = (size + page - 1) / page * page;
    char *pages = mmap(NULL, readable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + readable, page, PROT_NONE)) die("cannot map: %s", strerror(errno));
    return pages + readable - size;
}

void library_name(char *name, size_t size) {
    Dl_info self;
    if (!dladdr(&mutex, &self)) die("cannot find its own file");
    const char *file = basename(self.dli_fname);
    snprintf(name, size, "%.*s", (int)strcspn(file, "."), file);
}
