/* Keeps the trap for expired buffers ahead of the runtime's vectored handler and the subject's,
 * either of which may take the fault for a crash. */
#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "os/windows/guard.h"

static cc_libc_RtlAddVectoredExceptionHandler *next_add_handler;

static void *add_handler(uint32_t is_first, void *handler)
{
    void *added = next_add_handler(is_first, handler);
    cc_guard_go_first();
    return added;
}

static void start(void)
{
    CC_INTERCEPT_EVERYWHERE(RtlAddVectoredExceptionHandler, CC_ANYONE_PROVIDE, add_handler,
                            &next_add_handler);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
