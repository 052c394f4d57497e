#include "layer/watch/linux/signal/names.h"

#include <signal.h>
#include <stdio.h>

#define NAMED(signal) [signal] = #signal

static char names[NSIG][sizeof "SIGRTMIN+2147483647"] = {
    NAMED(SIGHUP),  NAMED(SIGINT),    NAMED(SIGQUIT), NAMED(SIGILL),   NAMED(SIGTRAP),
    NAMED(SIGABRT), NAMED(SIGBUS),    NAMED(SIGFPE),  NAMED(SIGUSR1),  NAMED(SIGSEGV),
    NAMED(SIGUSR2), NAMED(SIGPIPE),   NAMED(SIGALRM), NAMED(SIGTERM),  NAMED(SIGSTKFLT),
    NAMED(SIGCHLD), NAMED(SIGCONT),   NAMED(SIGTSTP), NAMED(SIGTTIN),  NAMED(SIGTTOU),
    NAMED(SIGURG),  NAMED(SIGXCPU),   NAMED(SIGXFSZ), NAMED(SIGWINCH), NAMED(SIGIO),
    NAMED(SIGPROF), NAMED(SIGVTALRM), NAMED(SIGPWR),  NAMED(SIGSYS),
};

void cc_signal_names_start(void)
{
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        (void)snprintf(names[number], sizeof names[number],
                       number == SIGRTMIN ? "SIGRTMIN" : "SIGRTMIN+%d", number - SIGRTMIN);
}

const char *cc_signal_name(int number)
{
    return number > 0 && number < NSIG && *names[number] ? names[number] : "an unknown signal";
}

bool cc_is_crash_signal(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGTRAP || number == SIGABRT || number == SIGSYS;
}
