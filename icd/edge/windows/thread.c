// A thread's place in the core.
#include "../edge.h"

// A thread can call OpenCL after any notice of its end, so its place is taken over only once it is really gone.
struct place {
    struct thread thread;
    HANDLE owner;
    struct place *next;
};

static DWORD slot;

__attribute__((constructor)) static void allocate_slot(void) { slot = TlsAlloc(); }

static struct place *take_place(void) {
    static SRWLOCK lock;
    static struct place *places;
    AcquireSRWLockExclusive(&lock);
    struct place *place = places;
    while (place && WaitForSingleObject(place->owner, 0) != WAIT_OBJECT_0) place = place->next;
    if (place) CloseHandle(place->owner), vacate(&place->thread);
    else if ((place = HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, sizeof *place))) place->next = places, places = place;
    if (place) DuplicateHandle(GetCurrentProcess(), GetCurrentThread(), GetCurrentProcess(), &place->owner, SYNCHRONIZE, FALSE, 0);
    ReleaseSRWLockExclusive(&lock);
    TlsSetValue(slot, place);
    return place;
}

// An outsider's calls are neither carried by the edge nor let into the core.
struct thread *this_thread(void) {
    static struct thread outsider = {.in_core = 1};
    struct place *place = core_is_gone() ? NULL : TlsGetValue(slot) ?: take_place();
    return place ? &place->thread : &outsider;
}

int join(void) {
    struct call call = {.stage = STAGE_JOIN};
    enter(&call);
    return (self.caller = call.caller) != NULL;
}
