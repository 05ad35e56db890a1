/* The native half of guest_python.py. */
#include "guest_work.h"

void work(int rounds) { guest_work(rounds); }
