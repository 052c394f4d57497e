/* Enter, leave and tailcall hooks that are safe to give to SetEnterLeaveFunctionHooks3.
 *
 * Compiled code calls such a hook with the method's arguments or result still in the registers,
 * so a plain function cannot be one. These hooks save those registers and errno (on Windows,
 * the value of GetLastError), call your plain function, and put them back. */
#ifndef CORCHECK_HOOKS_H
#define CORCHECK_HOOKS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `client` is the FunctionID, or what your function ID mapper returned for it. The function runs
 * on the app's threads and holds up collections: it must not throw, wait for another managed
 * thread or call the runtime. */
typedef void corcheck_hook_function(uintptr_t client);

/* The arguments for SetEnterLeaveFunctionHooks3. Only the runtime may call them. */
typedef struct corcheck_hooks {
    void (*enter)(void);
    void (*leave)(void);
    void (*tailcall)(void);
} corcheck_hooks;

/* Fills in `hooks` and returns 0. A function may be null, and its hook then does nothing.
 *
 * Each shared library that links the archive has one set of hooks. A second call returns EBUSY,
 * and a null `hooks` EINVAL; neither changes anything. */
int corcheck_hooks_register(corcheck_hook_function *enter, corcheck_hook_function *leave,
                            corcheck_hook_function *tailcall, corcheck_hooks *hooks);

#ifdef __cplusplus
}
#endif

#endif
