#include <stdlib.h>

#include "layer/inherit/linux/death.h"
#include "layer/inherit/linux/exits.h"
#include "layer/inherit/slow_exit.h"

/* A return from main does not come through our exit(). */
static void note_exit(int status, void *unused)
{
    (void)unused;
    cc_death_note_exit(status, 0);
}

void cc_exits_watch(void)
{
    on_exit(note_exit, NULL);
}

void cc_exits_begin(int status)
{
    (void)status;
}

static void at_last_moment(int status, void *unused)
{
    (void)status, (void)unused;
    cc_linger_if_wished();
    cc_death_at_last_moment();
}

/* A handler that is registered this early runs after every library's destructors. Unlike atexit,
 * on_exit does not tie it to this library. */
__attribute__((constructor)) static void await_last_moment(void)
{
    on_exit(at_last_moment, NULL);
}
