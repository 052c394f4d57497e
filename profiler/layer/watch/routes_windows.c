/* Windows preloads nothing, so each of the subject's DLLs has its imports changed as it loads. */
#include <string.h>

#include "layer/watch/routes.h"
#include "os/imports.h"
#include "os/stacks/libraries.h"
#include "os/windows/modules.h"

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

/* A function that no part intercepts is left alone. */
static uintptr_t replacement_for(const char *name)
{
    for (size_t i = 0; i < CC_LIBC_COUNT; i++) {
        const cc_route *route = &routes.of[i];
        bool is_wanted = route->of_subject || route->of_anyone != route->real;
        if (route->real && is_wanted && strcmp(names[i], name) == 0)
            return (uintptr_t)entries[i];
    }
    return 0;
}

static void follow_modules(void)
{
    cc_libraries_refresh();
    cc_replace_imports(cc_is_subjects, replacement_for);
}

cc_routes *cc_find_routes(void)
{
    for (size_t i = 0; i < CC_LIBC_COUNT; i++)
        routes.of[i].of_anyone = routes.of[i].real = cc_system_function(names[i]);
    cc_on_module_change(follow_modules);
    return &routes;
}
