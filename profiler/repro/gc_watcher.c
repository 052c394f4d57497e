/* libcorcheck_gc_watcher.so: a profiler that wants each collection's start and finish, and the
 * objects queued for finalization. It only counts its callbacks, in CORCHECK_TRACE, as the
 * layer would. CORCHECK_GC_VARIANT says how it goes about it:
 *   basic-gc             COR_PRF_HIGH_BASIC_GC
 *   monitor-gc-notimpl   COR_PRF_MONITOR_GC, and E_NOTIMPL from the callbacks it does not want
 *   monitor-gc-ok        COR_PRF_MONITOR_GC, and S_OK from all
 *   monitor-gc-skip      as monitor-gc-notimpl, with the flag that skips ObjectsAllocatedByClass */

#include "api/gc_callbacks.h"
#include "minimal/subject.h"
#include "os/environment.h"
#include "trace/writer.h"

#define CALLBACKS(X)                                                                               \
    X(GarbageCollectionStarted) X(GarbageCollectionFinished) CC_GC_NOTICES(X) CC_HEAP_REPORTS(X)

#define INDEX(name) ON_##name,
enum {
    CALLBACKS(INDEX) CALLBACK_COUNT
};

static cc_counter_block *counts;
static HRESULT answer_to_unwanted;

static HRESULT count(unsigned callback)
{
    __atomic_fetch_add(&counts->counters[callback].calls, 1, __ATOMIC_RELAXED);
    return callback <= ON_FinalizeableObjectQueued ? S_OK : answer_to_unwanted;
}

#define DEFINE(name)                                                                               \
    static HRESULT on_##name(void)                                                                 \
    {                                                                                              \
        return count(ON_##name);                                                                   \
    }
CALLBACKS(DEFINE)

static bool start_counting(void)
{
#define NAME(name) #name,
    static const char *const names[] = {CALLBACKS(NAME)};
    const char *path = cc_variable("CORCHECK_TRACE");
    if (path && !cc_trace_open(path))
        return false;
    uint32_t first_symbol = cc_trace_new_symbols(CALLBACK_COUNT);
    for (unsigned i = 0; i < CALLBACK_COUNT; i++)
        cc_trace_explain_counter((cc_counter_meaning){first_symbol + i, CC_COUNTS_CALLBACK,
                                                      .name = cc_text_of(names[i])});
    counts = cc_trace_counters(first_symbol, CALLBACK_COUNT);
    return counts;
}

static HRESULT initialize(ICorProfilerCallback11 *self, IUnknown *runtime)
{
    (void)self;
    const char *variant = cc_variable("CORCHECK_GC_VARIANT");
    if (!variant || !start_counting())
        return E_FAIL;
    answer_to_unwanted = strcmp(variant, "monitor-gc-ok") == 0 ? S_OK : E_NOTIMPL;
    COR_PRF_MONITOR mask =
        strcmp(variant, "basic-gc") == 0 ? COR_PRF_HIGH_BASIC_GC : COR_PRF_MONITOR_GC;
    if (strcmp(variant, "monitor-gc-skip") == 0)
        mask |= COR_PRF_HIGH_MONITOR_GC_SKIP_ALLOCATED_BY_CLASS_STATISTIC;
    ICorProfilerInfo5 *info = subject_query(runtime, &IID_ICorProfilerInfo5);
    if (!info)
        return E_NOINTERFACE;
    HRESULT result = CC_CALL(info, SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32));
    CC_RELEASE(info);
    return result;
}

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)clsid;
    subject->callbacks.Initialize = initialize;
#define INSTALL(name) CC_SET_CALLBACK(subject->callbacks, name, on_##name);
    CALLBACKS(INSTALL)
}
