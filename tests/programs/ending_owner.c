/* An owner with an ELF constructor and destructor. */
#include "ending_owner.h"

__attribute__((constructor)) static void construct(void) { construct_owner(); }
__attribute__((destructor)) static void destroy(void) { finish_owner(); }
