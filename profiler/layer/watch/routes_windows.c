/* Windows preloads nothing, so DLLs have their imports changed as they load. An import is known by
 * its address, since it may be by number, or under another name that leads to the same function. */
#include "layer/watch/routes_windows.h"

#include <string.h>

#include "base/hash.h"
#include "os/stacks/libraries.h"
#include "os/windows/loading/imports.h"
#include "os/windows/loading/modules.h"
#include "os/windows/stacks/listing.h"

enum {
    MOST_ADDRESSES = 1 << 12
};

/* Calls go to the first that has the function. So a function of the C runtime can have a row only
 * if it keeps no state, since a process has several C runtimes. */
static struct {
    const wchar_t *name;
    bool is_searched;
} homes[] = {
    {.name = L"kernel32.dll"}, {.name = L"kernelbase.dll"}, {.name = L"msvcrt.dll"},
    {.name = L"ntdll.dll"},    {.name = L"ucrtbase.dll"},   {.name = L"vcruntime140.dll"},
    {.name = L"combase.dll"},  {.name = L"ole32.dll"},      {.name = L"advapi32.dll"},
    {.name = L"ws2_32.dll"},
};

/* It only grows, and under the loader lock. */
static struct {
    _Atomic uintptr_t address;
    cc_libc_function function;
} addresses[MOST_ADDRESSES];
_Static_assert(CC_LIBC_COUNT *CC_LENGTH(homes) < MOST_ADDRESSES, "a search ends");

static cc_routes routes;

static const char *const names[] = {
#define CC_FUNCTION(name, ...) #name,
#define CC_PROCEDURE(name, ...) #name,
#include "layer/watch/functions.h"
};

static inline cc_function *destination(cc_libc_function function, cc_caller caller)
{
    cc_onlooker *onlooker = routes.onlooker;
    if (onlooker)
        onlooker(names[function], caller);
    const cc_route *route = &routes.of[function];
    cc_function *of_subject = route->of_subject;
    return of_subject && routes.is_subjects_call(caller) ? of_subject : route->of_anyone;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CC_FUNCTION(name, result, parameters, arguments)                                           \
    static result route_##name parameters                                                          \
    {                                                                                              \
        return ((cc_libc_##name *)destination(CC_LIBC_##name, CC_CALLER))arguments;                \
    }
#define CC_PROCEDURE(name, parameters, arguments)                                                  \
    static void route_##name parameters                                                            \
    {                                                                                              \
        ((cc_libc_##name *)destination(CC_LIBC_##name, CC_CALLER)) arguments;                      \
    }
// NOLINTEND(bugprone-macro-parentheses)
#include "layer/watch/functions.h"

static cc_function *const entries[] = {
#define CC_FUNCTION(name, ...) (cc_function *)route_##name,
#define CC_PROCEDURE(name, ...) (cc_function *)route_##name,
#include "layer/watch/functions.h"
};

static size_t place_of(uintptr_t address, size_t step)
{
    return ((cc_mix(0, address) >> 32) + step) % MOST_ADDRESSES;
}

static void note_address(cc_libc_function function, cc_function *found)
{
    size_t step = 0;
    while (addresses[place_of((uintptr_t)found, step)].address)
        step++;
    addresses[place_of((uintptr_t)found, step)].function = function;
    addresses[place_of((uintptr_t)found, step)].address = (uintptr_t)found;
    cc_route *route = &routes.of[function];
    if (route->real)
        return;
    route->of_anyone = route->real = found;
    if (routes.found_late)
        routes.found_late(function);
}

static void search_homes(void)
{
    for (size_t i = 0; i < CC_LENGTH(homes); i++) {
        void *home = homes[i].is_searched ? NULL : cc_pinned_module(homes[i].name);
        homes[i].is_searched |= home != NULL;
        for (cc_libc_function each = 0; home && each < CC_LIBC_COUNT; each++) {
            cc_function *found = cc_library_function(home, names[each]);
            if (found)
                note_address(each, found);
        }
    }
}

/* The DLL that has the real function may pass the call on through an import of the same name. */
static bool is_routed_for(const cc_route *route, const cc_library *importer)
{
    uintptr_t real = (uintptr_t)route->real;
    bool is_home = importer->start <= real && real < importer->end;
    bool is_intercepted = route->of_subject || route->of_anyone != route->real;
    return is_intercepted &&
           (importer->owner == CC_OWNER_SUBJECT ||
            (route->is_in_languages && cc_is_languages_library(importer->path)) ||
            (route->is_everywhere && importer->owner != CC_OWNER_LAYER && !is_home));
}

uintptr_t cc_routed_address(uintptr_t address, const char *name, const cc_library *importer)
{
    uintptr_t routed = address, known;
    for (size_t step = 0; (known = addresses[place_of(address, step)].address) != 0; step++) {
        cc_libc_function function = addresses[place_of(address, step)].function;
        /* Two functions, such as memcpy and memmove, may be one. */
        if (known == address && is_routed_for(&routes.of[function], importer) &&
            (routed == address || (name && strcmp(name, names[function]) == 0)))
            routed = (uintptr_t)entries[function];
    }
    return routed;
}

bool cc_is_routed(uintptr_t address)
{
    for (size_t i = 0; i < CC_LIBC_COUNT; i++) {
        if (address == (uintptr_t)entries[i])
            return true;
    }
    return false;
}

static void route_import(const char *name, uintptr_t *slot, void *importer)
{
    uintptr_t address = *slot, routed = cc_routed_address(address, name, importer);
    if (routed != address)
        cc_overwrite(slot, routed);
}

static void follow_modules(void)
{
    search_homes();
    cc_libraries_refresh();
    for (cc_library *each = &cc_libraries[1]; each < cc_libraries + CC_MOST_LIBRARIES; each++) {
        if (each->loads % 2 == 1)
            cc_each_import(each->base, route_import, each);
    }
}

cc_routes *cc_find_routes(void)
{
    search_homes();
    cc_on_module_change(follow_modules);
    return &routes;
}
