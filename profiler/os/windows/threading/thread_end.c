#include "os/thread_end.h"

#include "os/thread.h"
#include "os/windows/system.h"

static void (*at_end)(void);
static BOOLEAN(NTAPI *is_shutting_down)(void);

/* While this thread has the loader lock anyway. */
__attribute__((constructor)) static void look_up_early(void)
{
    is_shutting_down =
        (BOOLEAN(NTAPI *)(void))cc_function_of(L"ntdll.dll", "RtlDllShutdownInProgress");
}

void cc_watch_thread_ends(void (*handler)(void))
{
    at_end = handler;
}

/* The loader tells the DLLs in the reverse order of their loads. */
void cc_await_thread_end(void)
{
    cc_at_thread_exit(at_end);
}

bool cc_were_threads_killed(void)
{
    return is_shutting_down();
}
