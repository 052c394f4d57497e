#include "os/windows/for_faults/idle_handlers.h"

#include <stdint.h>

#include "os/windows/system.h"

enum {
    HOUR_MILLISECONDS = 60 * 60 * 1000
};

static void *exception_handler;
static DWORD fiber_index;
static TP_TIMER *timer;

static LONG WINAPI pass_exception_on(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    return EXCEPTION_CONTINUE_SEARCH;
}

void cc_idle_exception_handler_add(void)
{
    exception_handler = AddVectoredExceptionHandler(false, pass_exception_on);
}

void cc_idle_exception_handler_remove(void)
{
    RemoveVectoredExceptionHandler(exception_handler);
}

static void WINAPI forget_value(void *value)
{
    (void)value;
}

void cc_idle_fiber_callback_add(void)
{
    fiber_index = FlsAlloc(forget_value);
    FlsSetValue(fiber_index, &fiber_index);
}

void cc_idle_fiber_callback_remove(void)
{
    FlsFree(fiber_index);
}

static void WINAPI tick(TP_CALLBACK_INSTANCE *instance, void *context, TP_TIMER *own)
{
    (void)instance, (void)context, (void)own;
}

void cc_idle_timer_start(void)
{
    ULARGE_INTEGER due = {.QuadPart = (uint64_t)(HOUR_MILLISECONDS * INT64_C(-10000))};
    timer = CreateThreadpoolTimer(tick, NULL, NULL);
    SetThreadpoolTimer(timer, &(FILETIME){due.LowPart, due.HighPart}, HOUR_MILLISECONDS, 0);
}

void cc_idle_timer_close(void)
{
    SetThreadpoolTimer(timer, NULL, 0, 0);
    CloseThreadpoolTimer(timer);
}
