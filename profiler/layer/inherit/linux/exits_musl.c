/* musl has no on_exit, and tells an exit handler nothing. */
#include <stdlib.h>

#include "layer/inherit/linux/death.h"
#include "layer/inherit/linux/exits.h"
#include "layer/inherit/notes_linux.h"
#include "layer/inherit/slow_exit.h"
#include "os/thread.h"

typedef int main_function(int count, char **words, char **environment);

static main_function *programs_main;
static _Atomic int exit_status;

void cc_exits_begin(int status)
{
    exit_status = status;
}

/* A return from main does not come through our exit(). */
static int run_main(int count, char **words, char **environment)
{
    int status = programs_main(count, words, environment);
    exit_status = status;
    return status;
}

CC_EXPORT int cc_start_main(main_function *run, int count,
                            char **words) __asm__("__libc_start_main");

int cc_start_main(main_function *run, int count, char **words)
{
    static _Atomic uintptr_t next;
    programs_main = run;
    return ((__typeof__(cc_start_main) *)cc_next_function(&next, "__libc_start_main"))(
        run_main, count, words);
}

static void note_exit(void)
{
    cc_death_note_exit(exit_status, 0);
}

void cc_exits_watch(void)
{
    (void)atexit(note_exit);
}

/* Destructors run after all exit handlers, and those of a preloaded library run last. */
__attribute__((destructor)) static void at_last_moment(void)
{
    cc_linger_if_wished();
    cc_death_at_last_moment();
}
