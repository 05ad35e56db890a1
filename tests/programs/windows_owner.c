/* Gives its objects back from DllMain, unless another DLL is to do so. */
#include "windows_owner.h"

enum { PROCESS_DETACH = 0 };

static bool delegated;

EXPORT void delegate(void) { delegated = true; }

int DllMain(void *self, unsigned long reason, void *terminating) {
    (void)self;
    if (reason == PROCESS_DETACH && terminating && !delegated) give_back();
    return true;
}
