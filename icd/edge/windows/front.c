// With exports.c this is oclproxy.dll. Go cannot be unloaded, and a pinned DLL never hears of FreeLibrary, so this one
// is loaded and freed in the core's place.
#include "../edge.h"

#include <shlwapi.h>

NTSYSAPI char *NTAPI RtlGetCurrentPeb(void);
NTSYSAPI BOOL NTAPI RtlIsCriticalSectionLockedByThread(CRITICAL_SECTION *section);

enum { LONGEST_PATH = 1 << 15, LOADER_LOCK_IN_PEB = 0x110 };

static const wchar_t CORE[] = L"oclproxy-core.dll";
static HMODULE front;
static const struct doors *doors; // NULL if the proxy has stepped aside
static wchar_t path[LONGEST_PATH];

static void append(HANDLE file, const char *text) { WriteFile(file, text, lstrlenA(text), &(DWORD){0}, NULL); }

// Lets `oclproxy run` know that the program has reached the proxy.
static void tell_run(void) {
    if (!GetEnvironmentVariableW(L"OCL_PROXY_RUN_MARKER", path, LONGEST_PATH)) return;
    if (!StrStrW(PathFindFileNameW(path), L"oclproxy-run-")) return; // the process may be elevated
    HANDLE marker = CreateFileW(path, FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING, 0, NULL);
    if (marker != INVALID_HANDLE_VALUE) append(marker, "."), CloseHandle(marker);
}

static int is_in_dll_main(void) {
    return RtlIsCriticalSectionLockedByThread(*(CRITICAL_SECTION **)(RtlGetCurrentPeb() + LOADER_LOCK_IN_PEB));
}

static const char *open_core(void) {
    HMODULE core;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, CORE, &core)) {
        if (is_in_dll_main()) return "its first OpenCL call came from DllMain, where the proxy's threads cannot start";
        GetModuleFileNameW(front, path, LONGEST_PATH - ARRAYSIZE(CORE));
        lstrcpyW(PathFindFileNameW(path), CORE);
        if (!LoadLibraryW(path) || !GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, path, &core))
            return "oclproxy-core.dll cannot be loaded from the folder of oclproxy.dll";
    }
    const struct doors *found = find_symbol(core, "oclproxy_doors");
    const char *failure = found ? found->start() : "oclproxy-core.dll is not the proxy's core";
    doors = failure ? NULL : found;
    return failure;
}

static void start(void) {
    tell_run();
    const char *failure = open_core();
    HANDLE log = GetStdHandle(STD_ERROR_HANDLE);
    if (failure) append(log, "oclproxy: this program runs unprotected: "), append(log, failure), append(log, "\n");
}

static int is_open(void) {
    if (!core_is_gone()) ONCE(start);
    return doors != NULL;
}

void *look_up(const char *name) { return is_open() ? doors->look_up(name) : NULL; }

word *wrap_layer(uint32_t count, word *below, word site) { return is_open() ? doors->wrap_layer(count, below, site) : NULL; }

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *terminating) {
    front = module;
    if (reason == DLL_PROCESS_DETACH && !terminating && doors) doors->unload();
    return TRUE;
}
