/* Sees the subject give work to Windows' thread pool, whose threads start unseen. timers.c does the
 * same for the pool's timers. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/leak/threads.h"

#define DEFINE_WRAPPER(name, type, count)                                                          \
    static cc_libc_##name *next_##name;                                                            \
    static type watch_##name CC_WORDS_##count                                                      \
    {                                                                                              \
        cc_note_use_of_pool();                                                                     \
        return next_##name CC_PASS_##count;                                                        \
    }
CC_POOL_CALLERS(DEFINE_WRAPPER)

static void start(void)
{
    if (!cc_is_watched(CC_WATCH_LEAK))
        return;
#define INTERCEPT(name, ...)                                                                       \
    CC_INTERCEPT_IN_LANGUAGES(name, CC_SUBJECT_TRACK, watch_##name, &next_##name);
    CC_POOL_CALLERS(INTERCEPT)
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
