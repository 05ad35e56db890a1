/* Linked into every Windows test program. */
#include <windows.h>

#include <dlfcn.h>
#include <posix.h>

void NTAPI RtlAcquirePebLock(void);
void NTAPI RtlReleasePebLock(void);

void *dlopen(const char *path, int flags) {
    HMODULE module = NULL;
    if (flags & RTLD_NOLOAD) GetModuleHandleExA(0, path, &module);
    else module = LoadLibraryA(path);
    return module;
}

void *dlsym(void *library, const char *name) { return (void *)GetProcAddress(library, name); }
int dlclose(void *library) { return !FreeLibrary(library); }

int open_shared_log(const char *path) {
    return HandleToLong(CreateFileA(path, FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_ALWAYS, 0, NULL));
}

/* Wine's appends are not atomic. All DLLs share this lock, and ExitProcess takes it before it kills any thread. */
int append_to_shared_log(int file, const char *text, size_t size) {
    DWORD written;
    RtlAcquirePebLock();
    BOOL worked = WriteFile(LongToHandle(file), text, size, &written, NULL);
    RtlReleasePebLock();
    return worked && written == size;
}

void close_shared_log(int file) { CloseHandle(LongToHandle(file)); }

void kill_self(int status) { TerminateProcess(GetCurrentProcess(), status); }
