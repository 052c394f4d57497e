/* A shortage is the failure of a call by which the subject gets memory, a descriptor or a thread.
 *
 * One wrapper often makes all of a subject's allocations, so a plan is for a stack and not for a
 * site. It fails the first such call from that stack. The stack is the subject's innermost frames,
 * as far as they lie in one library: its `site`, and then the offsets of its `callers`. */
#pragma once

#include <errno.h>

#include "layer/inject/injector.h"
#include "layer/watch/intercept.h"

typedef enum cc_shortage {
    CC_SHORT_OF_MEMORY,
    CC_SHORT_OF_DESCRIPTORS,
    CC_SHORT_OF_THREADS,
    CC_SHORTAGE_COUNT
} cc_shortage;

/* For an injector's `start_survey` and `start`. A survey counts each distinct stack as an
 * opening. */
void cc_shortage_start_survey(void);
/* False if the plan's arguments are wrong. */
bool cc_shortage_start(void);

/* Whether the subject's call of `function`, which is of this kind of shortage, is to fail now. */
bool cc_shortage_strikes(cc_shortage kind, const char *function);

/* Defines refuse_NAME, a wrapper that sets errno to `error` and returns `failure` if the call is to
 * fail. `condition` says whether it can. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CC_SHORTAGE(kind, error, name, result, parameters, arguments, condition, failure)          \
    static cc_libc_##name *next_##name;                                                            \
    static result refuse_##name parameters                                                         \
    {                                                                                              \
        if (!(condition) || !cc_shortage_strikes(kind, #name))                                     \
            return next_##name arguments;                                                          \
        errno = error;                                                                             \
        return failure;                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define CC_MAY_REFUSE(name) CC_INTERCEPT(name, CC_SUBJECT_INJECT, refuse_##name, &next_##name)
#define CC_MAY_REFUSE_EVERYWHERE(name) (CC_MAY_REFUSE(name), cc_widen_interception(CC_LIBC_##name))

/* Registers a kind. `intercept` is a function that calls CC_MAY_REFUSE for each of its wrappers. */
#define CC_REGISTER_SHORTAGE(name, intercept)                                                      \
    static bool start(void)                                                                        \
    {                                                                                              \
        bool is_sound = cc_shortage_start();                                                       \
        intercept();                                                                               \
        return is_sound;                                                                           \
    }                                                                                              \
    static void start_survey(void)                                                                 \
    {                                                                                              \
        cc_shortage_start_survey();                                                                \
        intercept();                                                                               \
    }                                                                                              \
    CC_REGISTER_INJECTOR(name, start, .start_survey = start_survey)
