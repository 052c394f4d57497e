/* A function that is looked up, or whose DLL is delay-loaded, is routed as an import would be. */
#include "layer/core/part.h"
#include "layer/watch/askers_windows.h"
#include "layer/watch/intercept.h"
#include "layer/watch/routes_windows.h"
#include "os/imports.h"

enum {
    HIGHEST_ORDINAL = 0xffff
};

static cc_libc_GetProcAddress *next_lookup;
static cc_libc_LdrGetProcedureAddress *next_native_lookup;
static cc_libc_ResolveDelayLoadedAPI *next_resolve;

/* A call that is the last act of the subject's function comes from nowhere that can be told, and
 * then gets what any DLL would. */
static uintptr_t route_lookup(void *library, const char *name)
{
    const cc_library *asker = cc_library_with(cc_approach_here().asker);
    return cc_routed_address(next_lookup(library, name),
                             (uintptr_t)name > HIGHEST_ORDINAL ? name : NULL, asker);
}

static int32_t route_native_lookup(void *library, void *name, uint32_t ordinal, uintptr_t *found)
{
    int32_t status = next_native_lookup(library, name, ordinal, found);
    if (status == 0)
        *found = cc_routed_address(*found, NULL, &cc_libraries[cc_subject_library]);
    return status;
}

/* MSVC's own helper for delayed imports calls GetProcAddress. This is the system's. */
static uintptr_t route_delayed(void *importer, void *table, void *hook, void *systems_hook,
                               uintptr_t *slot, uint32_t flags)
{
    uintptr_t found = next_resolve(importer, table, hook, systems_hook, slot, flags);
    uintptr_t routed = cc_routed_address(found, NULL, cc_library_with((uintptr_t)importer));
    if (*slot == found)
        cc_overwrite(slot, routed);
    return routed;
}

static void start(void)
{
    CC_INTERCEPT(GetProcAddress, CC_ANYONE_PROVIDE, route_lookup, &next_lookup);
    CC_INTERCEPT(ResolveDelayLoadedAPI, CC_ANYONE_PROVIDE, route_delayed, &next_resolve);
    CC_INTERCEPT(LdrGetProcedureAddress, CC_SUBJECT_PROVIDE, route_native_lookup,
                 &next_native_lookup);
    /* Managed code looks up the function with which it frees a block of the subject's. */
    if (cc_is_watched(CC_WATCH_MEM) || cc_is_watched(CC_WATCH_LEAK) || cc_is_watched(CC_WATCH_FD)) {
        cc_widen_interception(CC_LIBC_GetProcAddress);
        cc_widen_interception(CC_LIBC_ResolveDelayLoadedAPI);
    }
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
