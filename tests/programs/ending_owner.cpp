// An owner that is a static C++ object.
#include "ending_owner.h"

static const struct Owner {
    Owner() { construct_owner(); }
    ~Owner() { finish_owner(); }
} owner;
