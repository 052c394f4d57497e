/* libcorcheck_watch.so, preloaded into an app. It passes calls of the C library on, until the layer
 * routes them to itself. Each call ends in a jump, because dlopen looks at who called it. */
#include <errno.h>

#include "layer/watch/shim/lookup.h"
#include "layer/watch/shim/unsafe.h"
#include "os/thread.h"

CC_EXPORT cc_routes corcheck_routes;

static const char *const names[] = {
#define CC_FUNCTION(name, ...) #name,
#define CC_PROCEDURE(name, ...) #name,
#include "layer/watch/functions.h"
};

/* Other libraries' constructors run before ours, so the first call may come here too. */
__attribute__((constructor, noinline)) void cc_find_real_functions(void)
{
    static bool has_begun;
    if (has_begun)
        return;
    has_begun = true;
    int saved_errno = errno;
    for (size_t i = 0; i < CC_LIBC_COUNT; i++) {
        cc_route *route = &corcheck_routes.of[i];
        route->of_anyone = route->real = cc_look_past_shim(names[i]);
    }
    cc_find_unsafe_functions();
    errno = saved_errno;
}

/* Null only for the calloc that an old dlsym calls, and can do without. */
static inline cc_function *destination(cc_libc_function function, cc_caller caller)
{
    cc_show_call(names[function], caller);
    const cc_route *route = &corcheck_routes.of[function];
    cc_function *of_subject = route->of_subject;
    if (of_subject && corcheck_routes.is_subjects_call(caller))
        return of_subject;
    if (!route->of_anyone)
        cc_find_real_functions();
    return route->of_anyone;
}

/* Null unless the call goes to one place whoever makes it, and nobody looks on. */
static inline cc_function *only_destination(cc_libc_function function)
{
    const cc_route *route = &corcheck_routes.of[function];
    return corcheck_routes.onlooker || route->of_subject ? NULL : route->of_anyone;
}

#if defined(__x86_64__)
/* Code from .NET 8's JIT may call these with a stack that is not aligned. */
__attribute__((force_align_arg_pointer)) static cc_libc_memcpy route_memcpy;
__attribute__((force_align_arg_pointer)) static cc_libc_memmove route_memmove;
__attribute__((force_align_arg_pointer)) static cc_libc_memset route_memset;
#endif

/* Most calls are the runtime's, and pass the exported function without making a frame. The labels
 * keep these apart from the C library's own declarations. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CC_FUNCTION(name, result, parameters, arguments)                                           \
    __attribute__((noinline)) static result route_##name parameters                                \
    {                                                                                              \
        cc_libc_##name *next = (cc_libc_##name *)destination(CC_LIBC_##name, CC_CALLER);           \
        return next ? next arguments : (result)0;                                                  \
    }                                                                                              \
    CC_EXPORT cc_libc_##name cc_shim_##name __asm__(#name);                                        \
    result cc_shim_##name parameters                                                               \
    {                                                                                              \
        cc_libc_##name *next = (cc_libc_##name *)only_destination(CC_LIBC_##name);                 \
        return (next ? next : route_##name)arguments;                                              \
    }
#define CC_PROCEDURE(name, parameters, arguments)                                                  \
    __attribute__((noinline)) static void route_##name parameters                                  \
    {                                                                                              \
        cc_libc_##name *next = (cc_libc_##name *)destination(CC_LIBC_##name, CC_CALLER);           \
        if (next)                                                                                  \
            next arguments;                                                                        \
    }                                                                                              \
    CC_EXPORT cc_libc_##name cc_shim_##name __asm__(#name);                                        \
    void cc_shim_##name parameters                                                                 \
    {                                                                                              \
        cc_libc_##name *next = (cc_libc_##name *)only_destination(CC_LIBC_##name);                 \
        (next ? next : route_##name) arguments;                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)
#include "layer/watch/functions.h"
