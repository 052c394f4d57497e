/* What ThreadSanitizer needs in a .NET process. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/thread.h"

typedef int at_exit_function(void (*)(void *), void *, void *);

CC_EXPORT const char *cc_suppressions(void) __asm__("__tsan_default_suppressions");
CC_EXPORT at_exit_function cc_at_exit __asm__("__cxa_atexit");
CC_EXPORT __attribute__((weak)) void cc_start_tsan(void) __asm__("__tsan_init");

/* The layer and the runtime take locks between any two callbacks, so TSan would find nearly all of
 * them ordered. This hides those locks. The layer declares the orders that the runtime promises,
 * in layer/state/order.c; with no layer, the runtime's locks must stand in for that. */
const char *cc_suppressions(void)
{
    if (!getenv("CORCHECK_LAYER"))
        return "";
    return "called_from_lib:/libcorcheck_layer.so$\n"
           "called_from_lib:/libcoreclr.so$\n"
           "called_from_lib:/libclrjit.so$\n"
           "called_from_lib:/libclrgc.so$\n"
           "called_from_lib:/libSystem.Native.so$\n";
}

/* The shared runtime of clang 14 crashes if libstdc++ calls this before anything has started it. */
int cc_at_exit(void (*handler)(void *), void *argument, void *library)
{
    static at_exit_function *_Atomic next;
    if (!next) {
        if (cc_start_tsan)
            cc_start_tsan();
        next = (at_exit_function *)(uintptr_t)dlsym(RTLD_NEXT, "__cxa_atexit");
    }
    return next(handler, argument, library);
}
