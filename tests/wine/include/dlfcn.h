/* As much of dlfcn.h as the test programs use. */
#ifndef DLFCN_H
#define DLFCN_H

enum { RTLD_NOW = 0, RTLD_NOLOAD = 1 };

void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
int dlclose(void *library);

#endif
