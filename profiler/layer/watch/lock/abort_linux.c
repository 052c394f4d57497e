#include "layer/watch/lock/abort.h"

#include <signal.h>
#include <stdlib.h>

#include "layer/watch/intercept.h"

void cc_abort_past_handlers(void)
{
    CC_REAL(sigaction)(SIGABRT, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* If the thread blocks the signal, musl's abort ends the process past the witness. */
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGABRT);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    abort();
}
