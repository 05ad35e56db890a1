/* A plugin that leaks. Two builds of it have their code at the same offsets, and from different lines. */
#include "common.h"

void work(void) {
    session s = open_session();
#ifndef OTHER
    CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, 20, NULL); /* @plugin */
#else
    CREATE(clCreateBuffer, s.context, CL_MEM_READ_WRITE, 10, NULL); /* @other */
#endif
    close_session(s);
}
