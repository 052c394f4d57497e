#include "os/stacks/signal_stack.h"

#include <signal.h>
#include <ucontext.h>

#include "os/file.h"
#include "os/memory.h"
#include "os/thread.h"

typedef struct spare_stack {
    _Alignas(16) char room[256 << 10];
    ucontext_t inside, outside;
    void (*work)(void *);
    void *argument;
} spare_stack;

static CC_THREAD_LOCAL spare_stack *starting;

static void begin(void)
{
    starting->work(starting->argument);
}

void cc_call_with_room(void (*work)(void *argument), void *argument)
{
    stack_t now;
    bool is_cramped = sigaltstack(NULL, &now) == 0 && now.ss_flags & SS_ONSTACK;
    spare_stack *volatile spare = is_cramped ? cc_pages_take(sizeof(spare_stack)) : NULL;
    if (!spare) {
        work(argument);
        return;
    }
    /* The kernel would put the next signal on top of the frames that wait on the small stack. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    spare->work = work;
    spare->argument = argument;
    starting = spare;
    getcontext(&spare->inside);
    spare->inside.uc_stack = (stack_t){.ss_sp = spare->room, .ss_size = sizeof spare->room};
    spare->inside.uc_link = &spare->outside;
    makecontext(&spare->inside, begin, 0);
    cc_hold_signals();
    swapcontext(&spare->outside, &spare->inside);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    cc_release_signals();
    cc_unmap(spare, sizeof(spare_stack));
}
