/* What the test programs and the test driver need of Windows, without the names that windows.h would take from them. */
#ifndef POSIX_H
#define POSIX_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives -1 if it fails. */
int open_shared_log(const char *path);
/* Safe between threads and DLLs, and at termination. Reports whether it worked. */
int append_to_shared_log(int file, const char *text, size_t size);
void close_shared_log(int file);

void kill_self(int status);

#ifdef __cplusplus
}
#endif

#endif
