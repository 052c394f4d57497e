#include "os/pause.h"
#include "os/tasks.h"
#include "os/thread.h"
#include "os/windows/system.h"
#include "os/windows/threading/threads.h"

enum {
    RIGHTS = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION,
    PAUSE_MICROSECONDS = 50,
};

/* For all threads together. One may be waiting for the loader lock, which the caller has. */
#define PATIENCE_NANOSECONDS UINT64_C(2000000000)

typedef NTSTATUS NTAPI thread_lister(HANDLE process, HANDLE previous, ACCESS_MASK rights,
                                     ULONG attributes, ULONG flags, HANDLE *next);

static void stop_outside_held_steps(HANDLE handle, uint64_t deadline)
{
    cc_thread_identity thread = cc_identify_thread(handle);
    while (thread.id != cc_thread_id() && SuspendThread(handle) != (DWORD)-1 &&
           cc_await_stop(handle) && cc_is_in_held_step(thread) && cc_nanoseconds() < deadline) {
        ResumeThread(handle);
        cc_sleep_microseconds(PAUSE_MICROSECONDS);
    }
}

/* The handles are left to the exit. Nothing here allocates, since a stopped thread may have the
 * heap's lock. */
void cc_make_others_safe_to_kill(void)
{
    thread_lister *get_next = (thread_lister *)cc_function_of(L"ntdll.dll", "NtGetNextThread");
    uint64_t deadline = cc_nanoseconds() + PATIENCE_NANOSECONDS;
    HANDLE each = NULL;
    while (get_next && get_next(GetCurrentProcess(), each, RIGHTS, 0, 0, &each) == 0)
        stop_outside_held_steps(each, deadline);
}
