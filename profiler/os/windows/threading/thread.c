#include "os/thread.h"

#include <errno.h>

#include "os/tasks.h"
#include "os/windows/system.h"

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
};

typedef void exit_handler(void);
static exit_handler *_Atomic exit_handlers[8];
static atomic_bool ignores_exits;
static atomic_uint threads_in_handlers;
static CC_THREAD_LOCAL bool awaits_exit;

CC_THREAD_LOCAL volatile cc_signal_hold cc_thread_hold;

/* Windows has no signals, so none is ever put off. */
void cc_unblock_deferred_signals(void)
{
}

void cc_lock_take(cc_lock *lock)
{
    cc_hold_signals();
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void cc_lock_drop(cc_lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
    cc_release_signals();
}

void cc_call_once(cc_once *once, void (*work)(void))
{
    BOOL is_first;
    cc_hold_signals(); /* others wait for it, as for a lock */
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) && is_first) {
        work();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
    cc_release_signals();
}

uint32_t cc_process_id(void)
{
    return GetCurrentProcessId();
}

uint32_t cc_thread_id(void)
{
    return GetCurrentThreadId();
}

/* Windows lists a process's threads in the order of their birth. */
uint32_t cc_main_thread_id(void)
{
    static _Atomic uint32_t known;
    if (known == 0) {
        int saved_errno = errno;
        cc_buffer threads = cc_list_threads();
        known = threads.size > 0 ? CC_ITEMS(&threads, uint32_t)[0] : 0;
        cc_buffer_free(&threads);
        errno = saved_errno;
    }
    return known;
}

uint64_t cc_nanoseconds(void)
{
    static _Atomic uint64_t known_rate;
    LARGE_INTEGER reading;
    if (known_rate == 0 && QueryPerformanceFrequency(&reading))
        known_rate = (uint64_t)reading.QuadPart;
    QueryPerformanceCounter(&reading);
    uint64_t ticks = (uint64_t)reading.QuadPart, rate = known_rate;
    return ticks / rate * NANOSECONDS_PER_SECOND + ticks % rate * NANOSECONDS_PER_SECOND / rate;
}

/* The tick count only says when to read the clock again, since it starts from another moment. */
uint64_t cc_rough_nanoseconds(void)
{
    static _Atomic uint64_t last_tick, nanoseconds;
    uint64_t tick = GetTickCount64();
    if (tick != last_tick) {
        uint64_t now = cc_nanoseconds(), before = nanoseconds;
        while (before < now && !atomic_compare_exchange_weak(&nanoseconds, &before, now))
            continue;
        last_tick = tick;
    }
    return nanoseconds;
}

void cc_sleep_milliseconds(unsigned milliseconds)
{
    Sleep(milliseconds);
}

static void NTAPI run_exit_handlers(void *module, DWORD reason, void *reserved)
{
    (void)module, (void)reserved;
    if (reason != DLL_THREAD_DETACH || !awaits_exit)
        return;
    cc_hold_signals();
    threads_in_handlers++;
    for (size_t i = 0; !ignores_exits && i < CC_LENGTH(exit_handlers); i++) {
        exit_handler *handler = exit_handlers[i];
        if (handler)
            handler();
    }
    cc_release_signals();
    threads_in_handlers--;
}

/* The loader calls what this section points to, as it does DllMain. */
static const PIMAGE_TLS_CALLBACK at_thread_events __attribute__((section(".CRT$XLF"), used)) =
    run_exit_handlers;

void cc_ignore_thread_exits(void)
{
    ignores_exits = true;
    while (threads_in_handlers > 0)
        cc_sleep_milliseconds(1);
}

void cc_at_thread_exit(void (*handler)(void))
{
    for (size_t i = 0; i < CC_LENGTH(exit_handlers); i++) {
        exit_handler *held = NULL;
        if (atomic_compare_exchange_strong(&exit_handlers[i], &held, handler) || held == handler)
            break;
    }
    awaits_exit = true;
}

/* Windows has no fork. */
void cc_at_fork_in_child(void (*handler)(void))
{
    (void)handler;
}
