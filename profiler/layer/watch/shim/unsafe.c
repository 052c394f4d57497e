/* Stands in front of functions whose arguments are of no interest, only their callers.
 *
 * One signature serves for all, variadic ones included. It names every register that can hold an
 * argument, and the final jump leaves those on the stack where they are. The definitions are weak,
 * so that a row of functions.h takes their place. */
#include "layer/watch/shim/unsafe.h"

#include "layer/watch/shim/lookup.h"
#include "os/thread.h"

#if defined(__x86_64__)
typedef double real;
#define WORDS(type) type a, type b, type c, type d, type e, type f
#else
typedef long double real;
#define WORDS(type) type a, type b, type c, type d, type e, type f, type g, type h
#endif
#define REALS(type) type s, type t, type u, type v, type w, type x, type y, type z

typedef void any_function(uintptr_t first, ...);

enum {
#define CC_UNSAFE(hazard, name) INDEX_##name,
#include "layer/watch/functions/linux/unsafe.h"
    COUNT
};

static const char *const names[] = {
#define CC_UNSAFE(hazard, name) #name,
#include "layer/watch/functions/linux/unsafe.h"
};

static any_function *functions[COUNT];

void cc_find_unsafe_functions(void)
{
    for (size_t i = 0; i < COUNT; i++)
        functions[i] = (any_function *)cc_look_past_shim(names[i]);
}

static inline any_function *destination(size_t index, cc_caller caller)
{
    if (!functions[index])
        cc_find_real_functions();
    cc_show_call(names[index], caller);
    return functions[index];
}

#define WEAK_EXPORT CC_EXPORT __attribute__((weak))
#define CC_UNSAFE(hazard, name)                                                                    \
    WEAK_EXPORT void cc_any_##name(WORDS(uintptr_t), REALS(real)) __asm__(#name);                  \
    void cc_any_##name(WORDS(uintptr_t), REALS(real))                                              \
    {                                                                                              \
        destination(INDEX_##name, CC_CALLER)(WORDS(), REALS());                                    \
    }
#include "layer/watch/functions/linux/unsafe.h"
