/* What os.c is for Linux. */
#include "driver.h"

#define WIN32_LEAN_AND_MEAN
#define CONTEXT THREAD_CONTEXT /* The driver has a kind of that name. */
#include <windows.h>
#undef CONTEXT

#include <posix.h>

BOOLEAN NTAPI RtlDllShutdownInProgress(void);
extern IMAGE_DOS_HEADER __ImageBase;

static SRWLOCK mutex = SRWLOCK_INIT;
static CONDITION_VARIABLE changed = CONDITION_VARIABLE_INIT;

void lock(void) { AcquireSRWLockExclusive(&mutex); }
void unlock(void) { ReleaseSRWLockExclusive(&mutex); }
void await_change(void) { SleepConditionVariableSRW(&changed, &mutex, INFINITE, 0); }
void announce_change(void) { WakeAllConditionVariable(&changed); }

static DWORD WINAPI run_thread(void *run) {
    ((void *(*)(void *))run)(NULL);
    return 0;
}

void start_thread(void *(*run)(void *)) {
    HANDLE thread = CreateThread(NULL, 0, run_thread, run, 0, NULL);
    if (!thread) die("cannot start a thread");
    CloseHandle(thread);
}

void sleep_ms(unsigned long ms) { Sleep(ms); }
bool terminating(void) { return RtlDllShutdownInProgress(); }
bool file_exists(const char *path) { return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES; }

int open_for_append(const char *path) {
    int file = open_shared_log(path);
    if (file < 0) die("cannot open %s: error %lu", path, GetLastError());
    return file;
}

void append(int file, const char *text, size_t size) {
    if (!append_to_shared_log(file, text, size)) die("cannot write the record: error %lu", GetLastError());
}

void *allocate_before_unreadable_page(size_t size) {
    size_t page = 4096, readable = (size + page - 1) / page * page;
    char *pages = VirtualAlloc(NULL, readable + page, MEM_RESERVE, PAGE_NOACCESS);
    if (!pages || !VirtualAlloc(pages, readable, MEM_COMMIT, PAGE_READWRITE)) die("cannot map: error %lu", GetLastError());
    return pages + readable - size;
}

void library_name(char *name, size_t size) {
    char path[1024];
    if (!GetModuleFileNameA((HMODULE)&__ImageBase, path, sizeof path)) die("cannot find its own file");
    const char *file = strrchr(path, '\\') + 1;
    snprintf(name, size, "%.*s", (int)strcspn(file, "."), file);
}
