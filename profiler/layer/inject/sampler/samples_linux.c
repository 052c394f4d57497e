/* Notices a sampler that a signal drives. */
#include "layer/core/part.h"
#include "layer/inject/sampler/samples.h"
#include "layer/watch/intercept.h"

static CC_LASTING cc_libc_sigaction *next_sigaction;

static bool is_sampling_signal(int number)
{
    return number == SIGPROF || number == SIGVTALRM || number == SIGALRM || number == SIGUSR1 ||
           number == SIGUSR2 || number == SIGURG || number == SIGIO || number >= SIGRTMIN;
}

static int watch_sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    int result = next_sigaction(number, action, earlier);
    if (result == 0 && action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
        is_sampling_signal(number))
        cc_note_timer_handler();
    return result;
}

static void start(void)
{
    CC_INTERCEPT(sigaction, CC_SUBJECT_CHECK, watch_sigaction, &next_sigaction);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
