/* Callbacks that meet the profiler's state after Shutdown or a destructor has taken it away. */
#include <stdatomic.h>
#include <stdlib.h>

#include "faults/fault.h"
#include "os/thread.h"

enum {
    SURELY_ENOUGH_MILLISECONDS = 200
};

static atomic_uint storage;
static atomic_uint *_Atomic events = &storage;

/* The near miss leaves its state for the system to take. */
__attribute__((destructor)) static void destroy_events(void)
{
    if (!cc_near_miss)
        events = NULL;
}

static HRESULT count_event(void)
{
    cc_fault_fires();
    atomic_fetch_add(events, 1);
    return S_OK;
}

static HRESULT count_search(ICorProfilerCallback11 *self, FunctionID function, BOOL *use)
{
    (void)self, (void)function;
    *use = true;
    return count_event();
}

static HRESULT count_id(ICorProfilerCallback11 *self, uintptr_t id)
{
    (void)self, (void)id;
    return count_event();
}

static HRESULT count_collection(ICorProfilerCallback11 *self)
{
    (void)self;
    return count_event();
}

static HRESULT count_transition(ICorProfilerCallback11 *self, FunctionID function,
                                COR_PRF_TRANSITION_REASON reason)
{
    (void)reason;
    return count_id(self, function);
}

static cc_lock events_lock = CC_LOCK_INITIALIZER;
static atomic_bool closing;

static HRESULT count_search_with_lock(ICorProfilerCallback11 *self, FunctionID function, BOOL *use)
{
    if (closing)
        return S_OK;
    cc_lock_take(&events_lock);
    if (!(cc_near_miss && closing))
        count_search(self, function, use);
    cc_lock_drop(&events_lock);
    return S_OK;
}

static HRESULT close_with_lock(ICorProfilerCallback11 *self)
{
    closing = true;
    cc_sleep_milliseconds(SURELY_ENOUGH_MILLISECONDS);
    cc_lock_take(&events_lock);
    events = NULL;
    cc_lock_drop(&events_lock);
    return cc_reference_shutdown(self);
}

static const cc_fault faults[] = {
    {"search-after-destructor", COR_PRF_MONITOR_CACHE_SEARCHES,
     .on.JITCachedFunctionSearchStarted = count_search},
    {"exception-after-destructor", COR_PRF_MONITOR_EXCEPTIONS,
     .on.ExceptionSearchFilterEnter = count_id},
    {"collection-after-destructor", COR_PRF_HIGH_BASIC_GC,
     .on.GarbageCollectionFinished = count_collection},
    {"load-after-destructor", COR_PRF_MONITOR_CLASS_LOADS, .on.ClassLoadStarted = count_id},
    {"transition-after-destructor", COR_PRF_MONITOR_CODE_TRANSITIONS,
     .on.UnmanagedToManagedTransition = count_transition},
    {"lock-after-shutdown", COR_PRF_MONITOR_CACHE_SEARCHES,
     .on.JITCachedFunctionSearchStarted = count_search_with_lock, .on.Shutdown = close_with_lock},
    {0},
};
CC_REGISTER_FAULTS(faults)
