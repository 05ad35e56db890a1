// Gives its objects back from a static destructor.
#include "windows_owner.h"

static struct Owner {
    ~Owner() { give_back(); }
} owner;
