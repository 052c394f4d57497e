#include <dlfcn.h>

#include "layer/watch/shim/lookup.h"
#include "os/linux/musl/image.h"

enum {
    LONGEST_NAME = 64
};

cc_function *cc_look_past_shim(const char *name)
{
    static void *(*real_dlsym)(void *library, const char *name);
    if (!real_dlsym)
        real_dlsym = (void *(*)(void *, const char *))cc_musl_function("dlsym");
    /* open64 is another name for open, and since musl 1.2.4 dlsym does not know it. */
    char plain[LONGEST_NAME];
    size_t size = 0;
    for (; name[size]; size++)
        plain[size] = name[size];
    plain[size > 2 && name[size - 2] == '6' && name[size - 1] == '4' ? size - 2 : size] = '\0';
    void *found = real_dlsym(RTLD_NEXT, plain);
    if (!found)
        dlerror(); /* or the app would get this error */
    return (cc_function *)(uintptr_t)found;
}
