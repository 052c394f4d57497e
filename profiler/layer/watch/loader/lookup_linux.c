/* Sees a loader look up an inner library's entry point. */
#include <dlfcn.h>

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/loader/discovery.h"
#include "os/imports.h"
#include "os/stacks/libraries.h"

static cc_libc_dlsym *next_dlsym;

static void *watch_dlsym(void *library, const char *name);

static uintptr_t replacement_for(const char *name)
{
    return strcmp(name, "dlsym") == 0 ? (uintptr_t)watch_dlsym : 0;
}

/* With no watch preloaded, as under a sanitizer, the subject's own imports are changed instead. */
static void watch_imports(void)
{
    if (!cc_can_intercept())
        cc_replace_imports(cc_is_subjects, replacement_for);
}

__attribute__((noinline)) static void *with_thunk(void *found)
{
    void *followed = (void *)cc_follow_entry_point((uintptr_t)found);
    if (followed != found)
        watch_imports();
    return followed;
}

/* These two handles depend on who calls, so they must end in a jump. */
static void *watch_dlsym(void *library, const char *name)
{
    if (library == RTLD_DEFAULT || library == RTLD_NEXT || strcmp(name, CC_ENTRY_POINT) != 0)
        return next_dlsym(library, name);
    return with_thunk(next_dlsym(library, name));
}

static void start(void)
{
    next_dlsym = dlsym;
    CC_INTERCEPT(dlsym, CC_SUBJECT_TRACK, watch_dlsym, &next_dlsym);
}

static void library_opened(const char *problem)
{
    if (problem || cc_can_intercept())
        return;
    cc_libraries_refresh();
    watch_imports();
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start, .library_opened = library_opened)
