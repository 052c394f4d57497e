/* A P/Invoke into libc looks in that library alone, and so gets past the sanitizer. TSan then
 * crashes on a thread that it never saw start, and libc's free is handed the sanitizer's blocks. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "os/thread.h"
#include "sanitizing/library.h"

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

typedef void *dlsym_function(void *, const char *);

static bool must_be_sanitizers(const char *name)
{
    static const char *const names[] = {"pthread_create", "pthread_join",  "pthread_detach",
                                        "malloc",         "calloc",        "realloc",
                                        "free",           "aligned_alloc", "posix_memalign"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

/* It ends in a jump, since RTLD_NEXT starts from the caller's library. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CC_EXPORT void *dlsym(void *restrict library, const char *restrict name)
{
    static dlsym_function *_Atomic next;
    dlsym_function *real = next;
    if (!real)
        next = real = (dlsym_function *)(uintptr_t)dlvsym(RTLD_NEXT, "dlsym", FIRST_VERSION);
    if (cc_is_sanitized && library != RTLD_NEXT && must_be_sanitizers(name) &&
        real(library, name) == real(dlopen(LIBC_SO, RTLD_LAZY), name))
        library = RTLD_DEFAULT;
    return real(library, name);
}
