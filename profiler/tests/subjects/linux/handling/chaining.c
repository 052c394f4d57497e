/* Takes each of the runtime's signals as soon as the runtime has a handler for it. */
#include <stdatomic.h>

#include "base/buffer.h"
#include "handling.h"

static struct sigaction earlier[NSIG];
static atomic_bool is_taken[NSIG];

static void pass_on(int number, siginfo_t *details, void *context)
{
    earlier[number].sa_sigaction(number, details, context);
}

static void keep(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
}

void chain_runtimes_signals(bool passes_on)
{
    const int numbers[] = {SIGSEGV, SIGFPE, SIGRTMIN, SIGCHLD, SIGTERM, SIGABRT};
    for (size_t i = 0; i < CC_LENGTH(numbers); i++) {
        int number = numbers[i];
        struct sigaction now;
        if (is_taken[number] || sigaction(number, NULL, &now) != 0 || now.sa_handler == SIG_DFL ||
            atomic_exchange(&is_taken[number], true))
            continue;
        earlier[number] = now;
        now.sa_sigaction = passes_on ? pass_on : keep;
        sigaction(number, &now, NULL);
    }
}
