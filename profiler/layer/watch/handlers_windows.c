/* Records the functions that the subject gives Windows to call, for life.handler-at-unload.
 *
 * Taking one back is often the last act of a callback or a destructor, so anyone's call counts.
 * That is recorded first, since another thread may be given the same key at once. */
#include "layer/state/handlers_windows.h"

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "os/thread.h"

#define NO_INDEX UINT32_MAX

#define WRAPPED(ROW)                                                                               \
    ROW(RtlAddVectoredExceptionHandler)                                                            \
    ROW(RtlRemoveVectoredExceptionHandler)                                                         \
    ROW(RtlAddVectoredContinueHandler)                                                             \
    ROW(RtlRemoveVectoredContinueHandler)                                                          \
    ROW(SetUnhandledExceptionFilter)                                                               \
    ROW(SetConsoleCtrlHandler)                                                                     \
    ROW(FlsAlloc)                                                                                  \
    ROW(FlsSetValue)                                                                               \
    ROW(FlsFree)                                                                                   \
    ROW(CreateThreadpoolTimer)                                                                     \
    ROW(SetThreadpoolTimer)                                                                        \
    ROW(SetThreadpoolTimerEx)                                                                      \
    ROW(CloseThreadpoolTimer)                                                                      \
    ROW(CreateTimerQueueTimer)                                                                     \
    ROW(ChangeTimerQueueTimer)                                                                     \
    ROW(DeleteTimerQueueTimer)                                                                     \
    ROW(DeleteTimerQueue)                                                                          \
    ROW(DeleteTimerQueueEx)

#define DECLARE(name) static cc_libc_##name *next_##name;
WRAPPED(DECLARE)

static void *added(cc_handler_kind kind, void *handle, void *handler)
{
    if (handle)
        cc_handler_added(kind, (uintptr_t)handle, 0, handler, CC_FOREVER);
    return handle;
}

static void *watch_RtlAddVectoredExceptionHandler(uint32_t is_first, void *handler)
{
    return added(CC_EXCEPTION_HANDLER, next_RtlAddVectoredExceptionHandler(is_first, handler),
                 handler);
}

static uint32_t watch_RtlRemoveVectoredExceptionHandler(void *handle)
{
    cc_handler_removed(CC_EXCEPTION_HANDLER, (uintptr_t)handle);
    return next_RtlRemoveVectoredExceptionHandler(handle);
}

static void *watch_RtlAddVectoredContinueHandler(uint32_t is_first, void *handler)
{
    return added(CC_CONTINUE_HANDLER, next_RtlAddVectoredContinueHandler(is_first, handler),
                 handler);
}

static uint32_t watch_RtlRemoveVectoredContinueHandler(void *handle)
{
    cc_handler_removed(CC_CONTINUE_HANDLER, (uintptr_t)handle);
    return next_RtlRemoveVectoredContinueHandler(handle);
}

/* Whoever replaces the filter, as the runtime does when it starts, passes exceptions on to it. */
static void *watch_SetUnhandledExceptionFilter(void *filter)
{
    cc_handler_removed(CC_EXCEPTION_FILTER, 0);
    cc_handler_added(CC_EXCEPTION_FILTER, 0, 0, filter, CC_FOREVER);
    return next_SetUnhandledExceptionFilter(filter);
}

static int watch_SetConsoleCtrlHandler(void *handler, int adds)
{
    int succeeded = next_SetConsoleCtrlHandler(handler, adds);
    if (succeeded && adds)
        added(CC_CONSOLE_HANDLER, handler, handler);
    else if (succeeded)
        cc_handler_removed(CC_CONSOLE_HANDLER, (uintptr_t)handler);
    return succeeded;
}

/* The callback is called only for a thread that has a value. The latest one stands for them all. */
static uint32_t watch_FlsAlloc(void *callback)
{
    uint32_t index = next_FlsAlloc(callback);
    if (index != NO_INDEX)
        cc_handler_added(CC_FIBER_CALLBACK, index, 0, callback, 0);
    return index;
}

static int watch_FlsSetValue(uint32_t index, void *value)
{
    cc_handler_lasts(CC_FIBER_CALLBACK, index, value ? CC_FOREVER : 0);
    return next_FlsSetValue(index, value);
}

static int watch_FlsFree(uint32_t index)
{
    cc_handler_removed(CC_FIBER_CALLBACK, index);
    return next_FlsFree(index);
}

/* A cleanup group closes its timers unseen. */
static void *watch_CreateThreadpoolTimer(void *callback, void *context,
                                         const cc_pool_environment *environment)
{
    void *timer = next_CreateThreadpoolTimer(callback, context, environment);
    if (timer && !(environment && environment->cleanup_group))
        cc_handler_added(CC_POOL_TIMER, (uintptr_t)timer, 0, callback, 0);
    return timer;
}

static uint64_t last_firing(uint64_t nanoseconds_to_first, uint32_t period)
{
    return period != 0 ? CC_FOREVER : cc_nanoseconds() + nanoseconds_to_first;
}

/* `due` is negative for so many 100 ns from now. A single firing on a date is taken to be over. */
static void note_setting(void *timer, const int64_t *due, uint32_t period)
{
    uint64_t until = due ? last_firing(*due < 0 ? -(uint64_t)*due * 100 : 0, period) : 0;
    cc_handler_lasts(CC_POOL_TIMER, (uintptr_t)timer, until);
}

static void watch_SetThreadpoolTimer(void *timer, const int64_t *due, uint32_t period,
                                     uint32_t window)
{
    note_setting(timer, due, period);
    next_SetThreadpoolTimer(timer, due, period, window);
}

static int watch_SetThreadpoolTimerEx(void *timer, const int64_t *due, uint32_t period,
                                      uint32_t window)
{
    note_setting(timer, due, period);
    return next_SetThreadpoolTimerEx(timer, due, period, window);
}

static void watch_CloseThreadpoolTimer(void *timer)
{
    cc_handler_removed(CC_POOL_TIMER, (uintptr_t)timer);
    next_CloseThreadpoolTimer(timer);
}

/* A due time of INFINITE is the usual way to park such a timer. */
static uint64_t last_firing_in_queue(uint32_t due, uint32_t period)
{
    return due == UINT32_MAX ? 0 : last_firing(due * UINT64_C(1000000), period);
}

static int watch_CreateTimerQueueTimer(void *timer, void *queue, void *callback, void *context,
                                       void *due, void *period, void *flags)
{
    int succeeded = next_CreateTimerQueueTimer(timer, queue, callback, context, due, period, flags);
    if (succeeded && !cc_is_fleeting_timer(due, period))
        cc_handler_added(
            CC_QUEUE_TIMER, *(uintptr_t *)timer, (uintptr_t)queue, callback,
            last_firing_in_queue((uint32_t)(uintptr_t)due, (uint32_t)(uintptr_t)period));
    return succeeded;
}

static int watch_ChangeTimerQueueTimer(void *queue, void *timer, uint32_t due, uint32_t period)
{
    cc_handler_lasts(CC_QUEUE_TIMER, (uintptr_t)timer, last_firing_in_queue(due, period));
    return next_ChangeTimerQueueTimer(queue, timer, due, period);
}

static int watch_DeleteTimerQueueTimer(void *queue, void *timer, void *event)
{
    cc_handler_removed(CC_QUEUE_TIMER, (uintptr_t)timer);
    return next_DeleteTimerQueueTimer(queue, timer, event);
}

static int watch_DeleteTimerQueue(void *queue)
{
    cc_handlers_removed(CC_QUEUE_TIMER, (uintptr_t)queue);
    return next_DeleteTimerQueue(queue);
}

static int watch_DeleteTimerQueueEx(void *queue, void *event)
{
    cc_handlers_removed(CC_QUEUE_TIMER, (uintptr_t)queue);
    return next_DeleteTimerQueueEx(queue, event);
}

static void start(void)
{
#define INTERCEPT(name) CC_INTERCEPT(name, CC_ANYONE_TRACK, watch_##name, &next_##name);
    WRAPPED(INTERCEPT)
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start)
