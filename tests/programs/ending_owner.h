/* A part of a program that owns OpenCL objects until its destructor calls finish_owner. */
#include "ending.h"

static tally owned;

#ifdef __cplusplus
extern "C"
#endif
void start_owner(void) {
    if (!owned.kernel) owned = build_tally();
    launch_group(&owned, 1);
    check_tally(&owned);
}

/* Runs no kernel: a runtime's workers need the dynamic linker's lock, which dlopen holds around constructors. */
static void construct_owner(void) {
#ifdef START_IN_CONSTRUCTOR
    owned = build_tally();
#endif
}

static void finish_owner(void) { finish_tally(&owned); }
