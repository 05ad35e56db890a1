/* Does not import OpenCL.dll, so it can detach after that, like a library that opens it with LoadLibrary. */
#include <windows.h>

__declspec(dllexport) void (*at_detach)(void);

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *terminating) {
    (void)self;
    if (reason == DLL_PROCESS_DETACH && terminating) at_detach();
    return TRUE;
}
