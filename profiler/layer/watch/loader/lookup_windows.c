/* Sees a loader look up an inner library's entry point. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/loader/discovery.h"
#include "os/stacks/libraries.h"

enum {
    HIGHEST_ORDINAL = 0xffff
};

static cc_libc_GetProcAddress *next_lookup;

static uintptr_t watch_lookup(void *library, const char *name)
{
    if ((uintptr_t)name <= HIGHEST_ORDINAL || strcmp(name, CC_ENTRY_POINT) != 0)
        return next_lookup(library, name);
    uintptr_t found = next_lookup(library, name);
    /* Windows' own COM servers, such as MSXML, have the same entry point. */
    bool is_systems = cc_libraries[cc_known_library_at(found)].is_shared;
    return found && !is_systems ? cc_follow_entry_point(found) : found;
}

static void start(void)
{
    CC_INTERCEPT(GetProcAddress, CC_SUBJECT_TRACK, watch_lookup, &next_lookup);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
