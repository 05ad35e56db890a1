// Starting the core, and telling it of DLLs that are unloaded.
#include "../edge.h"

// MinGW's werapi.h does not compile.
WINBASEAPI HRESULT WINAPI WerGetFlags(HANDLE process, DWORD *flags);
WINBASEAPI HRESULT WINAPI WerSetFlags(DWORD flags);

void oclproxy_core(struct call *call);

struct notice {
    ULONG flags;
    const void *full_name, *base_name;
    word base;
};

enum { DLL_UNLOADED = 2 };

static const char *failure;
static int running;

// Go changes these for the whole process as it starts.
static struct {
    UINT error_mode;
    DWORD reporting_flags;
    BOOL without_boost;
} host;

// The linker gives Go these in place of Windows's own, since the host's GOMEMLIMIT and the like are not meant for it.
WCHAR *WINAPI __wrap_GetEnvironmentStringsW(void) { return L"GOGC=25\0GODEBUG=asyncpreemptoff=1\0"; }
BOOL WINAPI __wrap_FreeEnvironmentStringsW(WCHAR *strings) { return strings != NULL; }

// This runs under the loader lock for every DLL, so it enters Go only for an OpenCL loader.
static void CALLBACK on_notice(ULONG reason, const struct notice *notice, void *unused) {
    (void)unused;
    if (reason != DLL_UNLOADED) return;
    __atomic_fetch_add(&edge.unloads, 1, __ATOMIC_SEQ_CST);
    for (int i = 0; i < MAX_LOADERS; i++)
        if (LOAD(edge.loaders[i]) == notice->base) through_core(STAGE_UNLOAD, 0, (word[]){notice->base}, 0);
}

// Copies of the front from several folders share the core.
static int fronts;

static const char *on_front_loaded(void) {
    __atomic_fetch_add(&fronts, 1, __ATOMIC_SEQ_CST);
    return start_core();
}

static void on_front_unloaded(void) {
    if (!__atomic_sub_fetch(&fronts, 1, __ATOMIC_SEQ_CST)) through_core(STAGE_UNLOAD, 0, (word[]){EVERY_LOADER}, 0);
}

static void on_exit_heard(void) { through_core(STAGE_EXIT_HEARD, 0, NULL, 0); }

// A DLL's own atexit is for when it detaches, which is too late.
static void listen_for_exit(const wchar_t *c_runtime, const char *at_exit) {
    HMODULE module;
    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, c_runtime, &module))
        ((int (*)(void (*)(void)))find_symbol(module, at_exit))(on_exit_heard);
}

static void start(void) {
    struct call call = {.stage = STAGE_START, .args = (word[]){(word)&edge}};
    void *cookie;
    prepare_edge();
    core_entry = oclproxy_core;
    enter(&call);
    SetErrorMode(host.error_mode), WerSetFlags(host.reporting_flags);
    SetProcessPriorityBoost(GetCurrentProcess(), host.without_boost);
    if ((failure = (const char *)call.result)) return;
    // No import library has this function.
    ((LONG(NTAPI *)(ULONG, void *, void *, void **))find_symbol(GetModuleHandleW(L"ntdll"), "LdrRegisterDllNotification"))(
        0, on_notice, NULL, &cookie);
    listen_for_exit(L"msvcrt", "atexit"), listen_for_exit(L"ucrtbase", "_crt_atexit");
    STORE(running, 1);
}

int core_is_running(void) { return LOAD(running); }

const char *start_core(void) {
    ONCE(start);
    return failure;
}

// The front has warned, and has used the core that was loaded already. No vendor is hidden behind the proxy.
const char *start_or_warn(void) { return start_core(); }
int another_core_is_loaded(void) { return 0; }
const char *libraries_without_core(word site) { return (void)site, ""; }

EXPORTED const struct doors oclproxy_doors = {on_front_loaded, look_up, wrap_layer, on_front_unloaded};

// Go starts on a thread of its own, which cannot run until this has returned.
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *unused) {
    (void)module, (void)unused;
    if (reason == DLL_PROCESS_ATTACH) {
        host.error_mode = GetErrorMode();
        WerGetFlags(GetCurrentProcess(), &host.reporting_flags);
        GetProcessPriorityBoost(GetCurrentProcess(), &host.without_boost);
    }
    if (reason == DLL_PROCESS_DETACH) leave_estate();
    return TRUE;
}
