/* Keeps the list of libraries up to date, and with it which code is the subject's. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "os/stacks/libraries.h"

static cc_libc_dlopen *next_dlopen;
static cc_libc_dlclose *next_dlclose;

/* It ends in a jump, so that the loader still uses the subject's own search path. */
static void *watch_dlopen(const char *path, int flags)
{
    if (path) {
        cc_libraries_refresh(); /* what is loaded already is somebody else's */
        cc_libraries_expect(path);
    }
    return next_dlopen(path, flags);
}

static int watch_dlclose(void *library)
{
    int result = next_dlclose(library);
    cc_libraries_refresh();
    return result;
}

static void start(void)
{
    CC_INTERCEPT(dlopen, CC_SUBJECT_TRACK, watch_dlopen, &next_dlopen);
    CC_INTERCEPT(dlclose, CC_ANYONE_TRACK, watch_dlclose, &next_dlclose);
}

static void library_opened(const char *problem)
{
    (void)problem;
    cc_libraries_refresh();
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start, .library_opened = library_opened)
