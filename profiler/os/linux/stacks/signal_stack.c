#include "os/stacks/signal_stack.h"

#include <signal.h>

#include "os/file.h"
#include "os/linux/libc.h"
#include "os/memory.h"
#include "os/thread.h"

enum {
    SPARE_SIZE = 256 << 10
};

void cc_call_with_room(void (*work)(void *argument), void *argument)
{
    stack_t now;
    bool is_cramped = sigaltstack(NULL, &now) == 0 && now.ss_flags & SS_ONSTACK;
    void *spare = is_cramped ? cc_pages_take(SPARE_SIZE) : NULL;
    if (!spare) {
        work(argument);
        return;
    }
    /* The kernel would put the next signal on top of the frames that wait on the small stack. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    cc_hold_signals();
    cc_call_on_stack(work, argument, spare, SPARE_SIZE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    cc_release_signals();
    cc_unmap(spare, SPARE_SIZE);
}
