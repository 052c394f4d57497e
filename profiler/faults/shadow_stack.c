/* Profilers that keep their own picture of a thread, and abort when the runtime's events differ. */
#include <stdlib.h>

#include "faults/fault.h"
#include "os/thread.h"
#include "reference/calls.h"

enum {
    DEEPEST = 16 /* thread-local room is scarce in a library that is loaded late */
};

static CC_THREAD_LOCAL uintptr_t frames[DEEPEST];
static CC_THREAD_LOCAL unsigned depth;

static void push(uintptr_t function, HookInfo info)
{
    (void)info;
    frames[depth++ % DEEPEST] = function;
}

static void pop(uintptr_t function, HookInfo info)
{
    (void)info;
    if (depth == 0 || frames[--depth % DEEPEST] != function)
        abort();
}

static void leave_by_tail_call(uintptr_t function, HookInfo info)
{
    cc_fault_fires();
    if (cc_near_miss)
        pop(function, info);
}

static bool keep_shadow_stack(void)
{
    cc_use_hooks_with_info();
    cc_info_hooks = (cc_info_hook_table){push, pop, leave_by_tail_call};
    return true;
}

/* A runtime-async frame that suspends gets no hook, so it is still there when an outer one leaves.
 */
static void pop_after_suspension(uintptr_t function, HookInfo info)
{
    while (depth > 0 && frames[(depth - 1) % DEEPEST] != function) {
        cc_fault_fires();
        if (!cc_near_miss)
            break;
        depth--;
    }
    pop(function, info);
}

static bool expect_every_leave(void)
{
    cc_use_hooks_with_info();
    cc_info_hooks = (cc_info_hook_table){push, pop_after_suspension, pop_after_suspension};
    return true;
}

static HRESULT unwind_begins(ICorProfilerCallback11 *self, FunctionID function)
{
    (void)self;
    push(function, 0);
    return S_OK;
}

static HRESULT unwind_ends(ICorProfilerCallback11 *self)
{
    (void)self;
    depth--;
    return S_OK;
}

/* The frame that catches gets no ExceptionUnwindFunctionLeave. */
static HRESULT expect_all_unwound(ICorProfilerCallback11 *self)
{
    (void)self;
    cc_fault_fires();
    if (depth > (cc_near_miss ? 1 : 0))
        abort();
    depth = 0;
    return S_OK;
}

static CC_THREAD_LOCAL volatile unsigned *thread_counter;

static HRESULT make_counter(ICorProfilerCallback11 *self, ThreadID thread, uint32_t length,
                            const WCHAR *name)
{
    (void)self, (void)thread, (void)length, (void)name;
    static CC_THREAD_LOCAL unsigned counter;
    thread_counter = &counter;
    return S_OK;
}

static HRESULT use_counter(void)
{
    cc_fault_fires();
    if (cc_near_miss && !thread_counter)
        return S_OK;
    ++*thread_counter; // NOLINT(clang-analyzer-core.NullDereference): this is the fault
    return S_OK;
}

static HRESULT count_entry(ICorProfilerCallback11 *self, FunctionID function,
                           COR_PRF_TRANSITION_REASON reason)
{
    (void)self, (void)function;
    return reason == COR_PRF_TRANSITION_CALL ? use_counter() : S_OK;
}

static HRESULT flush_counter(ICorProfilerCallback11 *self, ThreadID thread)
{
    (void)self, (void)thread;
    return use_counter();
}

static const cc_fault faults[] = {
    {"shadow-stack-misses-tail-call", .install = keep_shadow_stack},
    {"shadow-stack-misses-suspension", .install = expect_every_leave},
    {"expect-unwind-of-catcher", COR_PRF_MONITOR_EXCEPTIONS,
     .on = {.ExceptionUnwindFunctionEnter = unwind_begins,
            .ExceptionUnwindFunctionLeave = unwind_ends,
            .ExceptionCatcherLeave = expect_all_unwound}},
    {"no-state-for-native-thread", COR_PRF_MONITOR_CODE_TRANSITIONS,
     .on = {.ThreadNameChanged = make_counter, .UnmanagedToManagedTransition = count_entry}},
    {"no-state-at-thread-exit",
     .on = {.ThreadNameChanged = make_counter, .ThreadDestroyed = flush_counter}},
    {0},
};
CC_REGISTER_FAULTS(faults)
