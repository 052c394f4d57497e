/* One thread of the subject's does not start. _beginthreadex and std::thread call CreateThread. */
#include "layer/inject/shortage/stacks.h"
#include "layer/watch/askers_windows.h"

enum {
    NOT_ENOUGH_MEMORY = 8
};

CC_SHORTAGE(CC_SHORT_OF_THREADS, NOT_ENOUGH_MEMORY, CreateThread, void *,
            (void *security, size_t stack, void *run, void *argument, uint32_t flags, uint32_t *id),
            (security, stack, run, argument, flags, id), cc_is_subjects_own(cc_approach_here()),
            NULL)

static void intercept(void)
{
    CC_MAY_REFUSE_EVERYWHERE(CreateThread);
}

CC_REGISTER_SHORTAGE("thread", intercept)
