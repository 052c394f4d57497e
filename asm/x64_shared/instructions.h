/* Recognises the few instructions of which compilers make prologs, epilogs and empty functions. */
#pragma once

#include <stdint.h>

enum {
    CC_MOST_INSTRUCTIONS = 32 /* an empty function has no more, even in a debug build */
};

/* None but the first touches memory outside the stack. */
typedef enum cc_effect {
    CC_UNKNOWN_EFFECT,
    CC_NO_EFFECT, /* on rax or rsp */
    CC_SETS_CONSTANT,
    CC_LOADS_VALUE, /* perhaps into rax */
    CC_GROWS_STACK,
    CC_SHRINKS_STACK,
    CC_RETURNS,
} cc_effect;

/* Moves `address` to the instruction that runs next, if this one is known. */
cc_effect cc_step_over(uintptr_t *address);
