#include <dlfcn.h>

#include "layer/watch/shim/lookup.h"

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* A sanitizer calls dlsym while it starts, when its own strcmp does not work yet. */
static bool begins(const char *name, const char *prefix)
{
    while (*prefix && *name == *prefix)
        name++, prefix++;
    return !*prefix;
}

static void *look_up(const char *name)
{
    static void *(*real_dlsym)(void *library, const char *name);
    if (!real_dlsym)
        real_dlsym =
            (void *(*)(void *, const char *))(uintptr_t)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
#if defined(__x86_64__)
    /* Before glibc 2.36, dlsym gives these for an older layout of the condition. */
    if (begins(name, "pthread_cond_") && !begins(name, "pthread_cond_clockwait"))
        return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
#endif
    /* The runtime's version, which tells of a thread that has ended. */
    if (begins(name, "pthread_kill"))
        return dlvsym(RTLD_NEXT, name, FIRST_GLIBC);
    return real_dlsym(RTLD_NEXT, name);
}

cc_function *cc_look_past_shim(const char *name)
{
    return (cc_function *)(uintptr_t)look_up(name);
}
