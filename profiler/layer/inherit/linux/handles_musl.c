/* musl never unmaps a library, so a scenario cannot tell from the mappings that a profiler has
 * detached. This counts each library's handles instead. apps/Runner/Attachment.cs is the other
 * side. */
#include <dlfcn.h>
#include <stdatomic.h>

#include "layer/inherit/notes_linux.h"
#include "os/thread.h"

enum {
    MOST_LIBRARIES = 1024
};

static _Atomic uintptr_t next_dlopen, next_dlclose;
static struct {
    void *_Atomic library;
    atomic_int handles;
} counts[MOST_LIBRARIES];

/* Returns the new count. */
static int add_handles(void *library, int more)
{
    for (size_t i = 0; library && i < MOST_LIBRARIES; i++) {
        void *found = NULL;
        if (atomic_compare_exchange_strong(&counts[i].library, &found, library) || found == library)
            return atomic_fetch_add(&counts[i].handles, more) + more;
    }
    return 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

CC_EXPORT void *dlopen(const char *path, int flags)
{
    void *library = CC_NEXT(dlopen)(path, flags);
    add_handles(library, 1);
    return library;
}

CC_EXPORT int dlclose(void *library)
{
    int result = CC_NEXT(dlclose)(library);
    if (result == 0)
        add_handles(library, -1);
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

CC_EXPORT int corcheck_count_handles(const char *path);

int corcheck_count_handles(const char *path)
{
    return add_handles(CC_NEXT(dlopen)(path, RTLD_LAZY | RTLD_NOLOAD), 0);
}
