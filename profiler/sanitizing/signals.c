/* Keeps the .NET runtime's signal handlers away from ThreadSanitizer.
 *
 * TSan holds a signal back until the thread next calls the C library. Managed code may never do
 * that, so a collection would wait for ever to suspend it. And TSan expects a handler to return,
 * which the handler of a null reference does not. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <signal.h>
#include <stdatomic.h>

#include "os/thread.h"
#include "sanitizing/image.h"

typedef int sigaction_function(int, const struct sigaction *, struct sigaction *);

static sigaction_function *_Atomic next, *_Atomic in_libc;
static atomic_bool is_past_tsan[NSIG]; /* TSan does not know the signal's handler */

__attribute__((constructor)) static void find_functions(void)
{
    if (dlsym(RTLD_DEFAULT, "__tsan_init"))
        in_libc = (sigaction_function *)(uintptr_t)dlsym(dlopen(LIBC_SO, RTLD_LAZY), "sigaction");
    next = (sigaction_function *)(uintptr_t)dlsym(RTLD_NEXT, "sigaction");
    dlerror();
}

static bool is_for_tsan(const struct sigaction *action)
{
    return action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN ||
           cc_image_has((uintptr_t)action->sa_handler, "__tsan_init");
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CC_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    if (!next)
        find_functions();
    if (!in_libc || number <= 0 || number >= NSIG)
        return next(number, action, earlier);

    struct sigaction before;
    int result = (is_past_tsan[number] ? in_libc : next)(number, NULL, &before);
    if (result == 0 && action) {
        bool goes_past = !is_for_tsan(action);
        result = (goes_past ? in_libc : next)(number, action, NULL);
        if (result == 0)
            is_past_tsan[number] = goes_past;
    }
    if (result == 0 && earlier)
        *earlier = before;
    return result;
}
