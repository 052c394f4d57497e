/* libcorcheck_inherit.so, preloaded into an app and so into its children. It has two jobs.
 *
 * The layer shows the subject its own path in the environment, which is then what children
 * inherit. This library puts the layer's path back as each of them starts.
 *
 * It is also the witness of how each .NET process ends, which the system tells only to the parent.
 * A tracer would learn that too, but would keep debuggers and createdump out. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "layer/inherit/linux/death.h"
#include "layer/inherit/linux/exits.h"
#include "layer/inherit/linux/family.h"
#include "layer/inherit/linux/handlers.h"
#include "layer/inherit/linux/masks.h"
#include "layer/inherit/linux/outset.h"
#include "layer/inherit/linux/roll_call.h"
#include "layer/inherit/linux/runtime.h"
#include "layer/inherit/notes_linux.h"
#include "os/environment.h"
#include "os/thread.h"

__attribute__((constructor)) static void start(void)
{
    int saved_errno = errno;
    cc_redirect_profiler_path(getenv("CORCHECK_SUBJECT"), getenv("CORCHECK_LAYER"));
    cc_notes_start();
    cc_family_start();
    cc_masks_start();
    errno = saved_errno;
}

static void watch_this_process(uintptr_t runtimes_handler)
{
    int file = cc_notes_open(getpid(), "", O_CREAT | O_APPEND);
    if (file < 0)
        return;
    close(file);
    cc_birth_note(runtimes_handler);
    cc_runtime_locate(runtimes_handler);
    cc_death_watch();
    cc_exits_watch();
    cc_handlers_watch();
    cc_masks_watch();
    cc_roll_call_start();
}

/* SIGILL is the first signal that a runtime takes. Other programs keep the handlers
 * that they would have had. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CC_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    static atomic_bool is_watched;
    if (number == SIGILL && action && earlier && action->sa_flags & SA_SIGINFO && !is_watched) {
        int saved_errno = errno;
        if (cc_runtime_is_loaded() && !atomic_exchange(&is_watched, true))
            watch_this_process((uintptr_t)action->sa_sigaction);
        errno = saved_errno;
    }
    return cc_handlers_change(number, action, earlier);
}
